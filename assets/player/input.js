// The mouse, touch and the keyboard. Where AWIPS has a key for something, it is the same here.

import { SPEEDS } from "./preferences.js";

const DRAG_PIXELS = 4;

export const KEY_HELP = [
  ["Space", "Play or pause"],
  ["← →", "Step"],
  ["Ctrl ← →", "First or last frame"],
  ["Page Up, Down", "Faster, slower"],
  ["Wheel, + −", "Zoom; drag to pan; 0 shows all"],
  ["1 to 9", "Enlarge a panel, as a click on its title does"],
  ["Click", "Chart that point over time"],
  ["Enter, Backspace", "Finish a drawing, undo a corner"],
  ["Esc", "Cancel the drawing, enlargement or point"],
];

export function listenToPointer(player) {
  const { canvas } = player;
  const locate = (event) => {
    const { left, top } = canvas.getBoundingClientRect();
    return player.view.locate(event.clientX - left, event.clientY - top);
  };
  const hover = (event) => {
    const found = locate(event);
    player.cursor = found?.onHeading ? null : found;
    canvas.style.cursor = found?.onHeading ? "pointer" : "crosshair";
    player.redraw();
  };
  let press = null;
  canvas.onpointerdown = (event) => {
    if (event.button !== 0) return;
    press = { x: event.clientX, y: event.clientY, dragged: false };
    canvas.setPointerCapture(event.pointerId);
  };
  // Pointing at the map gives it the keys, unless the user is typing or in a dialog.
  canvas.onpointerenter = (event) => {
    const busy = document.activeElement?.closest(
      "input:not([type=range]), textarea, [role=dialog], [role=listbox]",
    );
    const inside = player.root.matches(":focus-within");
    if (!event.buttons && !busy && !inside) player.root.focus({ preventScroll: true });
  };
  canvas.onpointermove = (event) => {
    const [dx, dy] = press ? [event.clientX - press.x, event.clientY - press.y] : [0, 0];
    if (press?.dragged || Math.hypot(dx, dy) > DRAG_PIXELS) {
      press = { x: event.clientX, y: event.clientY, dragged: true };
      player.view.pan(dx, dy);
    }
    hover(event);
  };
  canvas.onpointerup = (event) => {
    const clicked = press && !press.dragged && locate(event);
    press = null;
    if (clicked?.onHeading) player.toggleSolo(clicked.panel);
    else if (clicked) player.click(clicked.at);
  };
  canvas.onpointerleave = canvas.onpointercancel = () => {
    press = player.cursor = null;
    player.redraw();
  };
  const zoom = (event) => {
    const found = locate(event);
    if (!found || (event.deltaY > 0 && player.view.zoom === 1)) return; // the page scrolls
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    player.view.zoomBy(Math.exp(-pixels / 450), found.at);
    hover(event);
  };
  canvas.addEventListener("wheel", zoom, { passive: false });
}

// Keys reach the player when it has the focus, or when it is in sight and nothing else has.
export function listenToKeys(player, signal) {
  const onKey = (event) => {
    const [target] = event.composedPath();
    const inside = player.root.contains(target);
    const unclaimed = target === document.body || target.contains?.(player.host);
    const operable =
      target.matches?.("select, input") ||
      (target.matches?.("button, summary") && [" ", "Enter"].includes(event.key));
    if (operable || event.defaultPrevented || !(inside || (unclaimed && player.visible))) return;
    const action = actionFor(player, event, inside);
    if (!action) return;
    event.preventDefault();
    action();
    player.redraw();
  };
  window.addEventListener("keydown", onKey, { signal });
}

function actionFor(player, { key, ctrlKey, metaKey, altKey }, focused) {
  const { data, view, sketch } = player;
  const ends = {
    ArrowLeft: () => player.goTo(0),
    ArrowRight: () => player.goTo(data.times.length - 1),
  };
  if (altKey) return null;
  if (ctrlKey || metaKey) return ends[key];
  if (/^[1-9]$/.test(key)) return +key <= data.panels.length && (() => player.toggleSolo(key - 1));
  const changeSpeed = (by) => {
    const speed = SPEEDS[SPEEDS.indexOf(player.preferences.speed) + by];
    if (speed) player.prefer({ speed });
  };
  return {
    " ": () => player.setPlaying(!player.playing),
    ArrowLeft: () => player.step(-1),
    ArrowRight: () => player.step(1),
    "+": () => view.zoomBy(1.4),
    "=": () => view.zoomBy(1.4),
    "-": () => view.zoomBy(1 / 1.4),
    0: () => view.zoomBy(0),
    Escape: () => player.cancel(),
    ...(sketch && { Enter: () => player.toggleSketch(), Backspace: () => sketch.pop() }),
    // Without the focus these keys scroll the page, as they always do.
    ...(focused && {
      Home: ends.ArrowLeft,
      End: ends.ArrowRight,
      PageUp: () => changeSpeed(1),
      PageDown: () => changeSpeed(-1),
    }),
  }[key];
}
