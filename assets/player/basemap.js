// The map under and over the data. It is drawn once for each view and shared by all panels.

import { INK, fillBox, sizedContext, stroke, textWidth, trace, write } from "./paint.js";
import { roundDown } from "./words.js";

const SEA = "#101a26";
const LAND = "#1f262e";
const OVER_CLOUD = ["rgba(255, 214, 110, 0.4)", "#ffd66e"]; // minor and major lines
const CITY_ROOM = 16;
const LINES = [
  { name: "provinces", layer: "Provinces", colour: "rgba(190, 200, 212, 0.3)", width: 0.7 },
  { name: "lakes", layer: "Coasts", colour: "rgba(150, 190, 225, 0.35)", width: 0.6 },
  { name: "coast", layer: "Coasts", colour: "rgba(200, 220, 238, 0.75)", width: 0.9 },
  { name: "borders", layer: "Borders", colour: "rgba(240, 226, 200, 0.8)", width: 1 },
];

export function mapLayers(map) {
  const drawn = LINES.filter(({ name }) => map.lines[name]?.length).map(({ layer }) => layer);
  if (map.lines.rivers?.length) drawn.push("Rivers");
  if (map.cities.length) drawn.push("Cities");
  if (map.site) drawn.push("Range rings");
  return [...new Set(drawn)];
}

export class Basemap {
  under = document.createElement("canvas");
  over = document.createElement("canvas");
  #drawn = {};

  update(map, view, hidden) {
    const signature = `${view.signature} ${hidden}`;
    if (this.#drawn.map === map && this.#drawn.signature === signature) return;
    this.#drawn = { map, signature };
    const shown = (layer) => !hidden.includes(layer);
    drawGround(sizedContext(this.under, view.width, view.height), map, view, shown);
    const context = sizedContext(this.over, view.width, view.height);
    for (const { name, colour, width } of LINES.filter(({ layer }) => shown(layer))) {
      traceAll(context, view, map.lines[name]);
      if (width > 0.8) stroke(context, "rgba(0, 0, 0, 0.35)", width + 1.2);
      stroke(context, map.overCloud ? OVER_CLOUD[+(width > 0.8)] : colour, width);
    }
    if (map.site && shown("Range rings")) drawRings(context, map, view);
    dimOutside(context, map, view);
    if (shown("Cities")) drawCities(context, map, view);
  }
}

function traceAll(context, view, lines = []) {
  context.beginPath();
  for (const points of lines) trace(context, view, points);
}

function drawGround(context, map, view, shown) {
  fillBox(context, map.mesh ? SEA : LAND, 0, 0, view.width, view.height);
  for (const [name, colour] of Object.entries({ land: LAND, lakes: SEA })) {
    traceAll(context, view, map.lines[name]);
    context.fillStyle = colour;
    context.fill("evenodd");
  }
  if (!shown("Rivers")) return;
  traceAll(context, view, map.lines.rivers);
  stroke(context, "#27405a", 0.9);
}

function dimOutside(context, map, view) {
  const grid = [...view.toScreen([0, 0]), map.columns * view.scale, map.rows * view.scale];
  context.beginPath();
  context.rect(0, 0, view.width, view.height);
  context.rect(...grid);
  context.fillStyle = "rgba(8, 11, 15, 0.72)";
  context.fill("evenodd");
  context.beginPath();
  context.rect(...grid);
  stroke(context, INK.rule, 1);
}

function drawRings(context, map, view) {
  const pixelsPerKm = view.scale / map.pixelKm;
  const stepKm = roundDown(160 / pixelsPerKm);
  const reachKm = Math.min(460, (Math.max(map.columns, map.rows) * map.pixelKm) / 2 + 1);
  const [x, y] = view.toScreen(map.site.at);
  for (let km = stepKm; km <= reachKm; km += stepKm) {
    context.beginPath();
    context.arc(x, y, km * pixelsPerKm, 0, 2 * Math.PI);
    stroke(context, "rgba(223, 230, 238, 0.3)", 0.8, [4, 4]);
    const style = { colour: INK.muted, size: 10, align: "center", edge: true };
    write(context, `${km} km`, x, y - km * pixelsPerKm + 7, style);
  }
  write(context, "+", x, y, { size: 16, align: "center", edge: true });
}

// Largest first, leaving out each name that would crowd a larger; zooming in shows more.
function drawCities(context, map, view) {
  const placed = [];
  for (const [name, ...at] of map.cities) {
    const [x, y] = view.toScreen(at);
    const length = 5 + textWidth(context, name, 11);
    const flipped = x + length > view.width;
    const [left, right] = flipped ? [x - length, x] : [x, x + length];
    const offMap = x < 0 || y < 0 || x > view.width || y > view.height;
    const crowds = (other) =>
      Math.abs(other.y - y) < CITY_ROOM &&
      left < other.right + CITY_ROOM &&
      right > other.left - CITY_ROOM;
    if (offMap) continue;
    fillBox(context, INK.page, x - 2.5, y - 2.5, 5, 5);
    fillBox(context, INK.text, x - 1.5, y - 1.5, 3, 3);
    if (placed.some(crowds)) continue;
    placed.push({ left, right, y });
    write(context, name, flipped ? left : x + 5, y, { size: 11, edge: true });
  }
}
