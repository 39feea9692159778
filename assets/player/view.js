// Where the panels lie, and the one zoom that they share.

export const HEADING = 24;
const GUTTER = 4;
const LARGEST_PIXEL = 48;

export class View {
  zoom = 1;
  solo = null; // the one panel that is enlarged
  boxes = [];

  constructor(map) {
    this.columns = map.columns;
    this.rows = map.rows;
    this.centre = [map.columns / 2, map.rows / 2];
  }

  // Chooses the number of columns that makes the maps largest.
  arrange(count, width, height) {
    if (this.solo >= count) this.solo = null;
    const panels = this.solo === null ? [...Array(count).keys()] : [this.solo];
    const layouts = panels.map((_, i) => {
      const [across, down] = [i + 1, Math.ceil(panels.length / (i + 1))];
      const w = Math.max(1, Math.floor((width + GUTTER) / across) - GUTTER);
      const h = Math.max(1, Math.floor((height + GUTTER) / down) - GUTTER - HEADING);
      const fit = Math.min(w / this.columns, h / this.rows);
      return { across, w, h, fit, merit: fit * (panels.length / (across * down)) ** 0.5 };
    });
    const best = layouts.reduce((a, b) => (b.merit > a.merit ? b : a));
    [this.width, this.height, this.fit] = [best.w, best.h, best.fit];
    this.boxes = panels.map((panel, i) => ({
      panel,
      x: (i % best.across) * (best.w + GUTTER),
      y: Math.floor(i / best.across) * (best.h + HEADING + GUTTER) + HEADING,
    }));
    this.pan(0, 0);
  }

  // Screen pixels for each grid pixel.
  get scale() {
    return this.fit * this.zoom;
  }

  get signature() {
    return [this.width, this.height, this.scale, ...this.centre, window.devicePixelRatio].join();
  }

  // From the grid to a panel's map, whose top left corner is 0, 0.
  toScreen([column, row]) {
    return [
      (column - this.centre[0]) * this.scale + this.width / 2,
      (row - this.centre[1]) * this.scale + this.height / 2,
    ];
  }

  // The panel and grid position under a point of the canvas; null between panels.
  locate(x, y) {
    const box = this.boxes.find(
      (b) => x >= b.x && x < b.x + this.width && y >= b.y - HEADING && y < b.y + this.height,
    );
    if (!box) return null;
    const at = [
      this.centre[0] + (x - box.x - this.width / 2) / this.scale,
      this.centre[1] + (y - box.y - this.height / 2) / this.scale,
    ];
    return { panel: box.panel, at, onHeading: y < box.y };
  }

  // Keeps the grid position `fixed` where it is on the screen.
  zoomBy(factor, fixed = this.centre) {
    const zoom = Math.max(1, Math.min(this.zoom * factor, LARGEST_PIXEL / this.fit));
    this.centre = this.centre.map((c, i) => fixed[i] + ((c - fixed[i]) * this.zoom) / zoom);
    this.zoom = zoom;
    this.pan(0, 0);
  }

  pan(dx, dy) {
    const within = (place, size, room) => {
      const half = Math.min(size / 2, room / 2 / this.scale);
      return Math.max(half, Math.min(size - half, place));
    };
    this.centre = [
      within(this.centre[0] - dx / this.scale, this.columns, this.width),
      within(this.centre[1] - dy / this.scale, this.rows, this.height),
    ];
  }
}
