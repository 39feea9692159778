// The loop player: one clock, zoom and cursor for all panels. It knows nothing of Streamlit.

import { LoopData } from "./data.js";
import { element } from "./dom.js";
import { listenToKeys, listenToPointer } from "./input.js";
import { Panels, readOut } from "./panels.js";
import { PointCard } from "./point.js";
import { Preferences } from "./preferences.js";
import { Transport } from "./transport.js";
import { View } from "./view.js";
import { beamText, positionText, stampText } from "./words.js";

const DWELL = { issue: 350, end: 900, upToSpeed: 12 }; // milliseconds that the loop rests
const CLOSING_PIXELS = 8;

export class Player {
  preferences = new Preferences();
  options = {}; // seek, draw, mark, point, pointNotes
  index = 0;
  visible = true;
  cursor = null;
  point = null;
  sketch = null; // the corners so far, while a polygon is being drawn
  #timer;
  #drawing = false;
  #stale = false;
  #stop = new AbortController();

  // `report(name, value)` is told of each "point", "polygon" and "mark", in metres and milliseconds.
  constructor(parent, { autoplay = true, report = () => {} } = {}) {
    this.host = parent.host ?? parent;
    this.report = report;
    this.playing = autoplay && !matchMedia("(prefers-reduced-motion: reduce)").matches;
    this.canvas = element("canvas", { className: "panels", role: "img" });
    this.panels = new Panels(this.canvas);
    this.card = new PointCard(
      () => this.click(null),
      () => this.redraw(),
    );
    this.transport = new Transport(this);
    this.hint = element(
      "div",
      { className: "hint", hidden: true },
      "Click each corner. Click the first one, or press Enter, to finish.",
    );
    this.stage = element("div", { className: "stage" }, this.canvas, this.hint);
    this.root = element(
      "div",
      { className: "player", tabIndex: -1 },
      this.stage,
      this.card.root,
      this.transport.root,
    );
    parent.append(this.root);
    this.#listen();
  }

  #listen() {
    const { signal } = this.#stop;
    listenToPointer(this);
    listenToKeys(this, signal);
    window.addEventListener(
      "pointerdown",
      (event) => this.transport.closeMenus(event.composedPath()),
      { signal },
    );
    // After a click on a button, Space should play or pause rather than press it again.
    this.root.addEventListener("click", (event) => {
      if (event.detail && event.target.closest("button")) this.root.focus({ preventScroll: true });
    });
    this.root.addEventListener("change", () => this.root.focus({ preventScroll: true }));
    const resized = new ResizeObserver(() => this.redraw());
    const seen = new IntersectionObserver(
      (entries) => (this.visible = entries.at(-1).isIntersecting),
    );
    for (const observer of [resized, seen]) {
      observer.observe(this.stage);
      signal.addEventListener("abort", () => observer.disconnect());
    }
  }

  destroy() {
    clearTimeout(this.#timer);
    this.#stop.abort();
    this.root.remove();
  }

  // What `load` needs to carry on from here, in this player or in the one that replaces it.
  get position() {
    if (!this.data) return null;
    const { times, issue, clock, map } = this.data;
    const atEnd = this.index === times.length - 1;
    const grid = gridSignature(map);
    return {
      grid,
      view: this.view,
      time: times[this.index],
      issue,
      clock,
      atEnd,
      playing: this.playing,
    };
  }

  load(bytes, before = this.position) {
    const data = (this.data = new LoopData(bytes));
    const sameGrid = before?.grid === gridSignature(data.map);
    this.view = sameGrid ? before.view : new View(data.map);
    if (!sameGrid) this.sketch = this.point = null;
    let time = data.issue ?? data.times[0];
    if (sameGrid && before.issue === data.issue && before.clock === data.clock) {
      time = before.atEnd && data.issue === null && !data.clock ? data.times.at(-1) : before.time;
    }
    this.index = data.nearestIndex(time);
    this.transport.load(data);
    this.#showPoint();
    this.setPlaying(before?.playing ?? this.playing);
  }

  setOptions(options) {
    const before = this.options;
    this.options = options;
    if (`${options.point}` !== `${before.point}` || !this.point) {
      this.point = options.point ? this.data.fromMetres(options.point) : null;
    }
    if (!options.draw) this.sketch = null;
    if (typeof options.seek === "number" && options.seek !== before.seek) this.seek(options.seek);
    this.#showPoint();
  }

  prefer(changes) {
    this.preferences.change(changes);
    this.setPlaying(this.playing);
  }

  setPlaying(playing) {
    this.playing = playing;
    clearTimeout(this.#timer);
    if (playing && this.data.times.length > 1) this.#playOn(performance.now());
    this.redraw();
  }

  // Timed from when the last frame was due, so that the time spent drawing doesn't slow the loop.
  #playOn(lastDue) {
    const { data, index, preferences } = this;
    const atIssue = data.times[index] === data.issue;
    const dwell = index === data.times.length - 1 ? DWELL.end : atIssue ? DWELL.issue : 0;
    const wait = 1000 / preferences.speed + (preferences.speed <= DWELL.upToSpeed ? dwell : 0);
    const due = Math.max(lastDue + wait, performance.now());
    const advance = () => {
      if (this.visible && !document.hidden && !this.#stale) {
        this.index = (this.index + 1) % data.times.length;
        this.redraw();
      }
      this.#playOn(due);
    };
    this.#timer = setTimeout(advance, due - performance.now());
  }

  goTo(index) {
    this.index = index;
    this.setPlaying(false);
  }

  step(by) {
    const count = this.data.times.length;
    this.goTo((this.index + by + count) % count);
  }

  // `time` is in milliseconds, or ISO text with its zone.
  seek(time) {
    this.goTo(this.data.nearestIndex(new Date(time).getTime()));
  }

  click(at) {
    if (this.sketch && at) {
      const isNear = (corner) =>
        Math.hypot(corner[0] - at[0], corner[1] - at[1]) * this.view.scale < CLOSING_PIXELS;
      const ends = this.sketch.length ? [this.sketch[0], this.sketch.at(-1)] : [];
      if (!ends.some(isNear)) this.sketch.push(at);
      else if (this.sketch.length >= 3) this.toggleSketch();
    } else if (!at || this.data.contains(at)) {
      // The pixel's centre, so that the page and the chart speak of the same pixel.
      this.point = at && at.map((place) => Math.floor(place) + 0.5);
      this.options = { ...this.options, pointNotes: [] };
      this.report("point", { at: at && this.data.toMetres(this.point) });
    }
    this.#showPoint();
  }

  #showPoint() {
    this.card.update(this.data, this.point, this.options.pointNotes ?? []);
    this.redraw();
  }

  toggleSketch() {
    if (this.sketch?.length >= 3)
      this.report(
        "polygon",
        this.sketch.map((at) => this.data.toMetres(at)),
      );
    this.sketch = this.sketch ? null : [];
    this.setPlaying(this.playing && !this.sketch);
  }

  markFrame() {
    this.setPlaying(false);
    this.report("mark", this.data.times[this.index]);
  }

  toggleSolo(panel) {
    this.view.solo = this.view.solo === panel ? null : panel;
    this.redraw();
  }

  toggleFullScreen() {
    if (document.fullscreenElement) document.exitFullscreen();
    else this.root.requestFullscreen();
  }

  cancel() {
    if (this.transport.menus.some((each) => each.open)) this.transport.closeMenus();
    else if (this.sketch) this.sketch = null;
    else if (this.view.solo !== null) this.view.solo = null;
    else if (this.point) this.click(null);
  }

  // Any number of calls come to at most one drawing for each refresh of the screen.
  async redraw() {
    this.#stale = true;
    if (this.#drawing || !this.data) return;
    this.#drawing = true;
    try {
      while (this.#stale && !this.#stop.signal.aborted) {
        await new Promise(requestAnimationFrame);
        this.#stale = false;
        const { data, index } = this;
        const codes = await data.codesAt(index);
        if (data === this.data) this.#draw(index, codes);
        if (this.playing) data.codesAt((index + 1) % data.times.length);
      }
    } finally {
      this.#drawing = false;
    }
  }

  #draw(index, codes) {
    const { data, view, preferences, cursor, point, sketch } = this;
    const { clientWidth: width, clientHeight: height } = this.stage;
    if (!width || !height) return;
    const scene = { data, view, index, codes, preferences, cursor, point, sketch };
    this.panels.draw(scene, width, height);
    this.canvas.ariaLabel = describe(scene);
    this.hint.hidden = !sketch;
    this.card.show(index);
    this.transport.show(index);
  }
}

function gridSignature({ rows, columns, corner, mesh }) {
  return [rows, columns, corner, mesh?.lon[0], mesh?.lat[0]].join();
}

// What the canvas shows, for screen readers.
function describe(scene) {
  const { data, index, cursor } = scene;
  const panels = data.panels.map(({ title, frames, message }, panel) => {
    const state = frames[index] ? stampText(data, frames[index], index) : message;
    return [title, state, readOut(scene, panel)].filter(Boolean).join(", ");
  });
  const place = cursor ? [positionText(data, cursor.at), beamText(data.map, cursor.at)] : [];
  return [...panels, ...place].filter(Boolean).join("; ");
}
