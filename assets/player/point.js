// The card that opens under the panels for the clicked point.

import { element } from "./dom.js";
import { drawSeries, seriesAt } from "./series.js";
import { positionText } from "./words.js";

export class PointCard {
  #chart = element("canvas", { role: "img", ariaLabel: "Values at the point over time" });
  #place = element("b");
  #notes = element("div");
  #plots = [];
  #shown = {};

  constructor(onClose, onReady) {
    this.onReady = onReady;
    const close = element(
      "button",
      { ariaLabel: "Clear the point", title: "Clear the point", onclick: onClose },
      "×",
    );
    const story = element("div", { className: "story" }, this.#place, this.#notes);
    this.root = element("div", { className: "point", hidden: true }, this.#chart, story, close);
  }

  async update(data, at, notes) {
    this.root.hidden = !at;
    this.#notes.replaceChildren(...notes.map((note) => element("p", {}, note)));
    if (this.#shown.data === data && `${this.#shown.at}` === `${at}`) return;
    const shown = (this.#shown = { data, at });
    this.#plots = [];
    if (!at) return;
    this.#place.textContent = [nearbyCity(data.map, at), positionText(data, at)]
      .filter(Boolean)
      .join(" · ");
    const plots = await seriesAt(data, at);
    if (shown !== this.#shown) return;
    this.#plots = plots;
    this.onReady();
  }

  show(index) {
    if (!this.root.hidden) drawSeries(this.#chart, this.#shown.data, this.#plots, index);
  }
}

function nearbyCity({ cities, pixelKm }, at) {
  const away = cities.map(([name, column, row]) => ({
    name,
    km: Math.hypot(column - at[0], row - at[1]) * pixelKm,
  }));
  const [nearest] = away.sort((a, b) => a.km - b.km);
  if (!nearest || nearest.km > 50) return "";
  return nearest.km < 2 ? nearest.name : `${Math.round(nearest.km)} km from ${nearest.name}`;
}
