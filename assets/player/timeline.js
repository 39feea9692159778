// The track under the panels: a tick for each frame, the issue time, and gaps.

import { element } from "./dom.js";
import { hourMinute } from "./words.js";

export class Timeline {
  #thumb = element("div", { className: "thumb" });
  #track = element("div", { className: "track" });
  root = element(
    "div",
    { className: "timeline", role: "slider", ariaLabel: "Time", tabIndex: 0 },
    this.#track,
  );

  constructor(onSeek) {
    const seek = (event) => {
      const { left, width } = this.#track.getBoundingClientRect();
      onSeek(this.start + ((event.clientX - left) / width) * this.span);
    };
    this.root.onpointerdown = (event) => {
      this.root.setPointerCapture(event.pointerId);
      seek(event);
    };
    this.root.onpointermove = (event) =>
      this.root.hasPointerCapture(event.pointerId) && seek(event);
  }

  load(data) {
    const { times, issue } = data;
    this.start = Math.min(times[0], issue ?? Infinity);
    this.span = times.at(-1) - this.start;
    const parts = [];
    const hasForecast = data.isForecast(times.length - 1);
    if (hasForecast) parts.push(this.#part("ahead", issue, times.at(-1)));
    times.forEach((time, i) => {
      const gap = data.gapBefore(i);
      if (gap)
        parts.push(
          Object.assign(this.#part("gap", times[i - 1], time), {
            title: `No scans for ${gap} min`,
          }),
        );
      parts.push(this.#part("tick", time));
    });
    const share = (issue - this.start) / this.span;
    const edge = share < 0.06 ? "start" : share > 0.94 ? "end" : "middle";
    const roomy = (time) => !hasForecast || Math.abs(time - issue) > 0.22 * this.span;
    if (roomy(times[0]))
      parts.push(this.#part("label start", times[0], null, hourMinute(times[0])));
    if (this.span && roomy(times.at(-1)))
      parts.push(this.#part("label end", times.at(-1), null, hourMinute(times.at(-1))));
    if (hasForecast)
      parts.push(this.#part(`label issue ${edge}`, issue, null, `Issued ${hourMinute(issue)}`));
    this.#track.replaceChildren(...parts, this.#thumb);
    Object.assign(this.root, { ariaValueMin: 0, ariaValueMax: times.length - 1 });
  }

  show(data, index, text) {
    this.#thumb.style.left = this.#percent(data.times[index] - this.start);
    Object.assign(this.root, { ariaValueNow: index, ariaValueText: text });
  }

  #part(className, from, to = null, text = "") {
    const part = element("div", { className }, text);
    part.style.left = this.#percent(from - this.start);
    if (to !== null) part.style.width = this.#percent(to - from);
    return part;
  }

  #percent(duration) {
    return `${(100 * duration) / (this.span || 1)}%`;
  }
}
