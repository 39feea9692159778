// Draws every panel of one frame on one canvas.

import { Basemap } from "./basemap.js";
import { NO_DATA } from "./data.js";
import { drawLegend, drawScaleBar, legendHeight } from "./legend.js";
import { INK, chip, fillBox, shortened, sizedContext, stroke, textWidth, write } from "./paint.js";
import { drawCross, drawShape } from "./shapes.js";
import { HEADING } from "./view.js";
import { beamText, positionText, stampText, valueText } from "./words.js";

const HATCH = 0xff362f2a; // as ABGR: the darker stripes across no data

// One panel's data as a picture, recoloured only when it changes.
class Picture {
  canvas = document.createElement("canvas");

  update(data, codes, palette) {
    if (this.codes === codes && this.palette === palette) return this.canvas;
    [this.codes, this.palette] = [codes, palette];
    const { width, height } = data;
    if (this.image?.width !== width || this.image?.height !== height) {
      this.image = new ImageData((this.canvas.width = width), (this.canvas.height = height));
    }
    const pixels = new Uint32Array(this.image.data.buffer);
    // Stripes tell no data from any colour of any table, grey cloud included.
    const stripe = Math.max(1, Math.round(Math.log2(Math.max(width, height) / 128)));
    for (let row = 0, i = 0; row < height; row++) {
      for (let column = 0; column < width; column++, i++) {
        const code = codes[i];
        pixels[i] = code === NO_DATA && ((row + column) >> stripe) & 1 ? HATCH : palette[code];
      }
    }
    this.canvas.getContext("2d").putImageData(this.image, 0, 0);
    return this.canvas;
  }
}

export class Panels {
  #basemap = new Basemap();
  #pictures = [];

  constructor(canvas) {
    this.canvas = canvas;
  }

  // `scene` holds data, view, index, codes, preferences, cursor, point and sketch.
  draw(scene, width, height) {
    const { data, view, preferences } = scene;
    const context = sizedContext(this.canvas, width, height);
    const legendTop = height - legendHeight(data, width);
    view.arrange(data.panels.length, width, legendTop);
    drawLegend(context, data, preferences, legendTop, width);
    this.#basemap.update(data.map, view, preferences.hidden);
    for (const box of view.boxes) {
      context.save();
      context.translate(box.x, box.y);
      drawHeading(context, scene, box.panel);
      context.beginPath();
      context.rect(0, 0, view.width, view.height);
      context.clip();
      this.#drawMap(context, scene, box.panel);
      drawOverlays(context, scene, box.panel);
      drawLabels(context, scene, box.panel);
      context.restore();
    }
  }

  #drawMap(context, { data, view, index, codes, preferences }, panel) {
    const frame = data.panels[panel].frames[index];
    context.drawImage(this.#basemap.under, 0, 0, view.width, view.height);
    if (frame) {
      const { palette } = preferences.tableFor(data.scales[frame.scale]);
      const picture = (this.#pictures[panel] ??= new Picture()).update(data, codes[panel], palette);
      const size = view.scale * data.factor;
      // Shrinking without smoothing would make small cells blink.
      context.imageSmoothingEnabled = preferences.smooth || size * window.devicePixelRatio < 1;
      context.drawImage(picture, ...view.toScreen([0, 0]), data.width * size, data.height * size);
      context.imageSmoothingEnabled = false;
    }
    context.drawImage(this.#basemap.over, 0, 0, view.width, view.height);
    if (!frame) fillBox(context, INK.veil, 0, 0, view.width, view.height);
  }
}

export function readOut({ data, index, codes, cursor, point }, panel) {
  const frame = data.panels[panel].frames[index];
  const at = cursor?.at ?? point;
  return frame && at ? valueText(data.scales[frame.scale], data.codeAt(codes[panel], at)) : "";
}

function drawHeading(context, scene, panel) {
  const { title, colour } = scene.data.panels[panel];
  const { width } = scene.view;
  const middle = 0.5 - HEADING / 2;
  const value = readOut(scene, panel);
  const left = colour ? 22 : 7;
  fillBox(context, INK.card, 0, -HEADING, width, HEADING);
  if (colour) fillBox(context, colour, 7, middle - 5, 10, 10);
  const room = width - left - 14 - textWidth(context, value, 14, 600);
  write(context, shortened(context, title, room, 14, 600), left, middle, { size: 14, weight: 600 });
  write(context, value, width - 7, middle, { size: 14, weight: 600, align: "right" });
}

function drawOverlays(context, { data, view, index, preferences, cursor, point, sketch }, panel) {
  for (const shape of [...data.shapes, ...data.panels[panel].shapes]) {
    const due = shape.first <= index && index <= shape.last;
    if (due && !preferences.hidden.includes(shape.layer)) drawShape(context, view, shape);
  }
  if (sketch?.length) {
    const points = [...sketch, cursor?.at ?? []].flat();
    drawShape(context, view, { kind: "polygon", points, colour: "#ffffff", dashed: true });
    drawShape(context, view, { kind: "marker", points: sketch.flat(), colour: "#ffffff" });
  }
  if (point) drawCross(context, view, point, "#ffffff", { ring: true });
  if (cursor && cursor.panel !== panel) drawCross(context, view, cursor.at, "#ffffff");
}

function drawLabels(context, { data, view, index, cursor }, panel) {
  const { frames, message } = data.panels[panel];
  const frame = frames[index];
  if (!frame) {
    drawMessage(context, view, message || "Nothing at this time");
    return;
  }
  const look = frame.forecast ? { plate: INK.forecast, colour: INK.page, weight: 600 } : {};
  chip(context, stampText(data, frame, index), 6, 6, look);
  if (frame.forecast) {
    context.beginPath();
    context.rect(0, 0, view.width, view.height);
    stroke(context, INK.forecast, 3);
  }
  if (cursor?.panel === panel && data.contains(cursor.at)) {
    chip(context, positionText(data, cursor.at), 6, 28);
    chip(context, beamText(data.map, cursor.at), 6, 50);
  }
  if (panel !== view.boxes[0].panel) return;
  drawScaleBar(context, view, data.map.pixelKm);
  const notes = [...data.notes, ...(data.simulated ? ["Simulated"] : [])];
  notes.forEach((note, i) =>
    chip(context, note, 6, view.height - 26 - 22 * i, { colour: INK.forecast }),
  );
}

function drawMessage(context, view, message) {
  const lines = [""];
  for (const word of message.split(" ")) {
    const longer = `${lines.at(-1)} ${word}`;
    if (textWidth(context, longer, 14) < view.width - 40) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  const top = view.height / 2 - 10 * (lines.length - 1);
  lines.forEach((line, i) =>
    write(context, line, view.width / 2, top + 20 * i, { size: 14, align: "center" }),
  );
}
