// The colour keys under the panels, and the scale bar.

import { INK, fillBox, strokeWithEdge, textWidth, write } from "./paint.js";
import { roundDown } from "./words.js";

const KEY_HEIGHT = 30;
const KEY_WIDTH = { least: 290, titled: 430, most: 660 };
const NO_DATA_WIDTH = 56;

function keysAcross(data, width) {
  const fitting = Math.floor((width - NO_DATA_WIDTH) / KEY_WIDTH.least);
  return Math.max(1, Math.min(data.scales.length, fitting));
}

export function legendHeight(data, width) {
  return KEY_HEIGHT * Math.ceil(data.scales.length / keysAcross(data, width));
}

export function drawLegend(context, data, preferences, top, width) {
  const across = keysAcross(data, width);
  const each = Math.min(KEY_WIDTH.most, (width - NO_DATA_WIDTH) / across);
  data.scales.forEach((scale, i) => {
    context.save();
    context.translate(Math.round((i % across) * each), top + Math.floor(i / across) * KEY_HEIGHT);
    const draw = scale.classes.length ? drawNamedClasses : drawSteps;
    draw(context, scale, preferences.tableFor(scale), each);
    context.restore();
  });
  const middle = across * each + NO_DATA_WIDTH / 2;
  fillBox(context, data.noData, middle - 14, top + 6, 28, 9);
  write(context, "no data", middle, top + 23, { size: 11, align: "center" });
}

function drawNamedClasses(context, scale, { bounds, colours }) {
  let x = 16;
  bounds.forEach((code, i) => {
    fillBox(context, colours[i], x, 10, 12, 12);
    write(context, scale.classes[code], x + 17, 16.5, { size: 13 });
    x += 34 + textWidth(context, scale.classes[code], 13);
  });
}

function drawSteps(context, { title, units, levels }, { bounds, colours }, width) {
  const name =
    width < KEY_WIDTH.titled ? units || title : [title, units].filter(Boolean).join(", ");
  write(context, name, 7, 11, { weight: 600 });
  const left = 19 + textWidth(context, name, 12, 600);
  const each = (width - left - 12) / colours.length;
  const labels = bounds.map((bound) => (bound > levels[0] ? String(+bound.toPrecision(3)) : ""));
  const widest = Math.max(...labels.map((label) => textWidth(context, label, 11)));
  const every = [1, 2, 5, 10, 20].find((n) => n * each > widest + 6) ?? bounds.length;
  // The first class is often open-ended, so thinned labels are counted from the second.
  const first = every > 1 ? 1 : 0;
  colours.forEach((colour, i) => {
    const [from, to] = [i, i + 1].map((edge) => Math.round(left + edge * each));
    fillBox(context, colour, from, 6, to - from, 9);
    if (i % every === first) write(context, labels[i], from, 23, { size: 11, align: "center" });
  });
}

export function drawScaleBar(context, view, pixelKm) {
  const km = +roundDown(((view.width / 4) * pixelKm) / view.scale).toPrecision(1);
  const [right, bottom, length] = [view.width - 10, view.height - 8, (km / pixelKm) * view.scale];
  context.beginPath();
  context.moveTo(right - length, bottom - 4);
  context.lineTo(right - length, bottom);
  context.lineTo(right, bottom);
  context.lineTo(right, bottom - 4);
  strokeWithEdge(context, INK.text, 1.2);
  write(context, `${km} km`, right - length / 2, bottom - 9, {
    size: 11,
    align: "center",
    edge: true,
  });
}
