// A panel's colour key and scale bar.

import { INK, fillBox, strokeWithEdge, textWidth, write } from "./paint.js";
import { roundDown } from "./words.js";

export const LEGEND_HEIGHT = 30;

export function drawLegend(context, view, scale, table, noData) {
  const top = view.height - LEGEND_HEIGHT;
  fillBox(context, INK.veil, 0, top, view.width, LEGEND_HEIGHT);
  if (scale.classes.length) {
    const named = table.bounds.map((code, i) => [scale.classes[code], table.colours[i]]);
    let x = 8;
    for (const [name, colour] of [...named, ["no data", noData]]) {
      fillBox(context, colour, x, top + 10, 10, 10);
      write(context, name, x + 14, top + 15.5);
      x += 24 + textWidth(context, name, 12);
    }
    return;
  }
  const left = 16 + textWidth(context, scale.units, 12, 600);
  const width = Math.min(460, view.width - left - 50);
  write(context, scale.units, 6, top + 10, { weight: 600 });
  drawClasses(context, table, left, top, width);
  fillBox(context, noData, left + width + 14, top + 5, 22, 9);
  write(context, "no data", left + width + 25, top + 22, { size: 10, align: "center", colour: INK.muted });
}

function drawClasses(context, { bounds, colours }, left, top, width) {
  const each = width / colours.length;
  const labels = bounds.map((bound) => String(+bound.toPrecision(3)));
  const widest = Math.max(...labels.map((label) => textWidth(context, label, 11)));
  const every = [1, 2, 5, 10, 20].find((n) => n * each > widest + 7) ?? bounds.length;
  // The first class is often open-ended, so where labels are thinned they are counted from the next.
  const first = every > 1 ? 1 : 0;
  colours.forEach((colour, i) => {
    const [from, to] = [i, i + 1].map((edge) => Math.round(left + edge * each));
    fillBox(context, colour, from, top + 5, to - from, 9);
    if (i % every === first) write(context, labels[i], from, top + 22, { size: 11, align: "center" });
  });
}

export function drawScaleBar(context, view, pixelKm, bottom) {
  const km = +roundDown(((view.width / 4) * pixelKm) / view.scale).toPrecision(1);
  const [right, length] = [view.width - 10, (km / pixelKm) * view.scale];
  context.beginPath();
  context.moveTo(right - length, bottom - 12);
  context.lineTo(right - length, bottom - 8);
  context.lineTo(right, bottom - 8);
  context.lineTo(right, bottom - 12);
  strokeWithEdge(context, INK.text, 1.2);
  write(context, `${km} km`, right - length / 2, bottom - 17, { size: 11, align: "center", edge: true });
}
