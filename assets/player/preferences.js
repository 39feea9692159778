// The viewer's own choices. They stay in the browser and hold for every loop.

const STORAGE_KEY = "nowcast-desk-player-1";

export const SPEEDS = [1, 2, 3, 5, 8, 12, 20, 30, 60];

export class Preferences {
  speed = 5;
  smooth = false;
  hidden = [];
  tables = {}; // the chosen table's name, by the scale's title
  timeZone = null; // null: the loop's own, if it has one

  constructor() {
    try {
      Object.assign(this, JSON.parse(localStorage.getItem(STORAGE_KEY)));
    } catch {
      // Storage is blocked, as it may be for a file: the choices last as long as the page.
    }
  }

  change(changes) {
    Object.assign(this, changes);
    try {
      localStorage.setItem(STORAGE_KEY, JSON.stringify(this));
    } catch {
      // As above.
    }
  }

  tableFor(scale) {
    return scale.tables.find(({ name }) => name === this.tables[scale.title]) ?? scale.tables[0];
  }

  zoneFor(data) {
    return this.timeZone ?? data.timeZone ?? "";
  }
}
