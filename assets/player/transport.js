// The bar under the panels: playing, the clock, and what the viewer may choose.

import { mapLayers } from "./basemap.js";
import { checkBox, dropDown, element, iconButton, setIcon } from "./dom.js";
import { KEY_HELP } from "./input.js";
import { SPEEDS } from "./preferences.js";
import { shapeLayers } from "./shapes.js";
import { savePicture } from "./snapshot.js";
import { Timeline } from "./timeline.js";
import { clockText } from "./words.js";

export class Transport {
  #clock = element("output", { className: "clock", ariaLive: "off" });
  #tables = element("span", { className: "group" });
  #layers = element("div", { className: "sheet" });

  constructor(player) {
    this.player = player;
    this.timeline = new Timeline((time) => player.seek(time));
    this.play = iconButton("play", "Play", () => player.setPlaying(!player.playing));
    const speeds = SPEEDS.map((speed) => [speed, `${speed} fps`]);
    this.speed = dropDown("Speed", speeds, "", (speed) => player.prefer({ speed: +speed }));
    this.draw = element("button", { className: "action", onclick: () => player.toggleSketch() });
    this.mark = element("button", { className: "action", onclick: () => player.markFrame() });
    const help = KEY_HELP.flatMap(([keys, effect]) => [
      element("b", {}, keys),
      element("span", {}, effect),
    ]);
    this.menus = [
      menu("Layers", this.#layers),
      menu("Keys", element("div", { className: "sheet keys" }, ...help)),
    ];
    const stepping = [
      iconButton("first", "First frame", () => player.goTo(0)),
      iconButton("back", "Previous frame", () => player.step(-1)),
      this.play,
      iconButton("forward", "Next frame", () => player.step(1)),
      iconButton("last", "Last frame", () => player.goTo(player.data.times.length - 1)),
    ];
    const choices = [
      this.draw,
      this.mark,
      this.speed,
      this.#tables,
      ...this.menus,
      iconButton("save", "Save as PNG", () => savePicture(player)),
      iconButton("expand", "Full screen", () => player.toggleFullScreen()),
    ];
    const [left, right] = [stepping, choices].map((parts) =>
      element("span", { className: "group" }, ...parts),
    );
    this.root = element(
      "div",
      { className: "transport" },
      left,
      this.timeline.root,
      this.#clock,
      right,
    );
  }

  load(data) {
    const { player } = this;
    const { preferences } = player;
    this.timeline.load(data);
    const tables = data.scales
      .filter((scale) => scale.tables.length > 1)
      .map((scale) => {
        const names = scale.tables.map(({ name }) => [name, name]);
        const choose = (name) =>
          player.prefer({ tables: { ...preferences.tables, [scale.title]: name } });
        return dropDown("Colour table", names, preferences.tableFor(scale).name, choose);
      });
    this.#tables.replaceChildren(...tables);
    const layers = [...shapeLayers(data), ...mapLayers(data.map)].map((layer) =>
      checkBox(layer, !preferences.hidden.includes(layer), (shown) => {
        const others = preferences.hidden.filter((name) => name !== layer);
        player.prefer({ hidden: shown ? others : [...others, layer] });
      }),
    );
    const smooth = checkBox("Smooth the pixels", preferences.smooth, (on) =>
      player.prefer({ smooth: on }),
    );
    this.#layers.replaceChildren(...layers, smooth, ...(data.realTimes ? [this.#zones(data)] : []));
  }

  #zones(data) {
    const chosen = this.player.preferences.zoneFor(data);
    const own = Intl.DateTimeFormat().resolvedOptions().timeZone;
    const zones = [...new Set([own, chosen, ...Intl.supportedValuesOf("timeZone")])].filter(
      Boolean,
    );
    const options = [["", "No local time"], ...zones.map((zone) => [zone, zone])];
    return dropDown("Local time zone", options, chosen, (timeZone) =>
      this.player.prefer({ timeZone }),
    );
  }

  show(index) {
    const { data, playing, preferences, options, sketch } = this.player;
    const text =
      `${data.clock} ${clockText(data, data.times[index], preferences.zoneFor(data))}`.trim();
    this.#clock.textContent = text;
    this.#clock.classList.toggle("forecast", data.isForecast(index));
    this.timeline.show(data, index, text);
    setIcon(this.play, ...(playing ? ["pause", "Pause"] : ["play", "Play"]));
    if (+this.speed.value !== preferences.speed) this.speed.value = preferences.speed;
    relabel(
      this.draw,
      sketch ? (sketch.length < 3 ? "Cancel drawing" : "Finish drawing") : options.draw,
    );
    relabel(this.mark, options.mark);
  }

  closeMenus(except = []) {
    for (const each of this.menus) if (!except.includes(each)) each.open = false;
  }
}

function menu(label, sheet) {
  return element("details", {}, element("summary", {}, label), sheet);
}

function relabel(button, label) {
  button.hidden = !label;
  if (label && button.textContent !== label) button.textContent = label;
}
