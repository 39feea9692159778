// Canvas helpers, and the player's own colours.

export const INK = {
  page: "#0e1319",
  card: "#171e27",
  rule: "#2a3441",
  text: "#dfe6ee",
  muted: "#93a1b3",
  forecast: "#ffb347",
  veil: "rgba(14, 19, 25, 0.8)",
};

export const font = (size, weight = 400) =>
  `${weight} ${size}px "Source Sans", system-ui, "Nowcast Sans SC", "Noto Sans CJK SC", sans-serif`;

// The canvas's context, cleared, for drawing in CSS pixels at the screen's full resolution.
export function sizedContext(canvas, width, height) {
  const ratio = window.devicePixelRatio || 1;
  const [across, down] = [width, height].map((size) => Math.max(1, Math.round(size * ratio)));
  if (canvas.width !== across || canvas.height !== down)
    [canvas.width, canvas.height] = [across, down];
  const context = canvas.getContext("2d");
  context.setTransform(ratio, 0, 0, ratio, 0, 0);
  context.clearRect(0, 0, width, height);
  context.textBaseline = "middle";
  context.lineJoin = "round";
  return context;
}

// Adds a flat list of grid positions (column, row, ...) to the current path.
export function trace(context, view, points) {
  for (let i = 0; i < points.length; i += 2) {
    const [x, y] = view.toScreen([points[i], points[i + 1]]);
    if (i) context.lineTo(x, y);
    else context.moveTo(x, y);
  }
}

export function stroke(context, colour, width, dashes = []) {
  context.strokeStyle = colour;
  context.lineWidth = width;
  context.setLineDash(dashes);
  context.stroke();
  context.setLineDash([]);
}

// A dark edge keeps a line readable on any colour.
export function strokeWithEdge(context, colour, width, dashes = []) {
  stroke(context, INK.veil, width + 2, dashes);
  stroke(context, colour, width, dashes);
}

export function fillBox(context, colour, x, y, width, height) {
  context.fillStyle = colour;
  context.fillRect(x, y, width, height);
}

export function write(context, text, x, y, style = {}) {
  const { colour = INK.text, size = 12, weight, align = "left", edge = false } = style;
  context.font = font(size, weight);
  context.textAlign = align;
  if (edge) {
    context.strokeStyle = INK.veil;
    context.lineWidth = 3;
    context.strokeText(text, x, y);
  }
  context.fillStyle = colour;
  context.fillText(text, x, y);
}

export function textWidth(context, text, size, weight) {
  context.font = font(size, weight);
  return context.measureText(text).width;
}

// Text on a plate whose top left corner is at x, y.
export function chip(context, text, x, y, { plate = INK.veil, colour, weight } = {}) {
  if (!text) return;
  fillBox(context, plate, x, y, textWidth(context, text, 13, weight) + 12, 20);
  write(context, text, x + 6, y + 10.5, { colour, size: 13, weight });
}

export function shortened(context, text, room, size, weight) {
  let kept = text.slice(0, 200);
  const fits = (candidate) => textWidth(context, candidate, size, weight) <= room;
  if (fits(kept)) return kept;
  while (kept && !fits(`${kept}…`)) kept = kept.slice(0, -1);
  return `${kept}…`;
}
