// Vector overlays: lines, polygons, markers and arrows.

import { INK, stroke, strokeWithEdge, trace, write } from "./paint.js";

export function shapeLayers(data) {
  const shapes = [...data.shapes, ...data.panels.flatMap((panel) => panel.shapes)];
  return [...new Set(shapes.map((shape) => shape.layer).filter(Boolean))];
}

export function drawShape(context, view, shape) {
  const { kind, points, colour, label } = shape;
  context.beginPath();
  if (kind === "marker") traceMarkers(context, view, points);
  else if (kind === "arrows") traceArrows(context, view, points);
  else trace(context, view, points);
  if (kind === "polygon") context.closePath();
  if (kind === "polygon" || kind === "marker") {
    context.globalAlpha = kind === "polygon" ? 0.14 : 1;
    context.fillStyle = colour;
    context.fill();
    context.globalAlpha = 1;
  }
  if (kind === "marker") stroke(context, INK.page, 1.5);
  else strokeWithEdge(context, colour, kind === "arrows" ? 1.2 : 2, shape.dashed ? [6, 5] : []);
  if (!label) return;
  const [x, y] = view.toScreen(topmost(points));
  const align = x > view.width - 120 ? "right" : "left";
  write(context, label, x + (align === "left" ? 8 : -8), y - 8, {
    colour,
    weight: 600,
    align,
    edge: true,
  });
}

function topmost(points) {
  let top = 0;
  for (let i = 2; i < points.length; i += 2) if (points[i + 1] < points[top + 1]) top = i;
  return points.slice(top, top + 2);
}

function traceMarkers(context, view, points) {
  for (let i = 0; i < points.length; i += 2) {
    const [x, y] = view.toScreen(points.slice(i, i + 2));
    context.moveTo(x + 5, y);
    context.arc(x, y, 5, 0, 2 * Math.PI);
  }
}

function traceArrows(context, view, points) {
  for (let i = 0; i < points.length; i += 4) {
    const [tail, head] = [i, i + 2].map((at) => view.toScreen(points.slice(at, at + 2)));
    const [dx, dy] = [head[0] - tail[0], head[1] - tail[1]];
    const barb = Math.min(7, Math.hypot(dx, dy) / 2.5);
    context.moveTo(...tail);
    context.lineTo(...head);
    for (const turn of [-0.45, 0.45]) {
      const angle = Math.atan2(dy, dx) + turn;
      context.moveTo(...head);
      context.lineTo(head[0] - barb * Math.cos(angle), head[1] - barb * Math.sin(angle));
    }
  }
}

export function drawCross(context, view, at, colour, { ring = false } = {}) {
  const [x, y] = view.toScreen(at);
  context.beginPath();
  if (ring) context.arc(x, y, 5, 0, 2 * Math.PI);
  for (const [dx, dy] of [
    [1, 0],
    [-1, 0],
    [0, 1],
    [0, -1],
  ]) {
    context.moveTo(x + 4 * dx, y + 4 * dy);
    context.lineTo(x + 10 * dx, y + 10 * dy);
  }
  strokeWithEdge(context, colour, 1.4);
}
