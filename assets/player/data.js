// Reads the bytes that nowcast.figures.loop_encoding writes.

export const NO_DATA = 255;
const FORMAT_VERSION = 1;
const INFLATED_BYTES_KEPT = 400e6;

export class LoopData {
  #streams = [];
  #inflated = new Map(); // by stream, least recently used first

  constructor(bytes) {
    const length = new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
    const header = JSON.parse(new TextDecoder().decode(bytes.subarray(4, 4 + length)));
    if (header.version > FORMAT_VERSION) throw new Error("This loop needs a later player.");
    Object.assign(this, header);
    let offset = 4 + length;
    for (const size of header.streams) this.#streams.push(bytes.subarray(offset, (offset += size)));
    for (const table of this.scales.flatMap((scale) => scale.tables)) {
      const rgba = Uint8Array.from(table.palette.match(/../g), (pair) => parseInt(pair, 16));
      table.palette = new Uint32Array(rgba.buffer);
    }
    this.width = Math.ceil(this.map.columns / this.factor);
    this.height = Math.ceil(this.map.rows / this.factor);
    const steps = this.times.slice(1).map((time, i) => time - this.times[i]);
    this.step = steps.sort((a, b) => a - b)[(steps.length - 1) >> 1] ?? 0;
  }

  // A promise of the frame's codes: a byte a pixel, row by row.
  codes(frame) {
    const codes = this.#inflated.get(frame.stream) ?? inflate(this.#streams[frame.stream]);
    this.#inflated.delete(frame.stream);
    this.#inflated.set(frame.stream, codes);
    if (this.#inflated.size * this.width * this.height > INFLATED_BYTES_KEPT) {
      this.#inflated.delete(this.#inflated.keys().next().value);
    }
    return codes;
  }

  // Every panel's codes at one time; null where a panel has no frame.
  codesAt(index) {
    const frames = this.panels.map((panel) => panel.frames[index]);
    return Promise.all(frames.map((frame) => frame && this.codes(frame)));
  }

  contains([column, row]) {
    return column >= 0 && row >= 0 && column < this.map.columns && row < this.map.rows;
  }

  codeAt(codes, [column, row]) {
    if (!this.contains([column, row])) return NO_DATA;
    return codes[Math.floor(row / this.factor) * this.width + Math.floor(column / this.factor)];
  }

  nearestIndex(time) {
    const apart = this.times.map((each) => Math.abs(each - time));
    return apart.indexOf(Math.min(...apart));
  }

  // The minutes without scans before a frame; 0 where there is no gap.
  gapBefore(index) {
    const interval = this.times[index] - this.times[index - 1];
    return !this.clock && interval > 1.5 * this.step ? Math.round(interval / 60000) : 0;
  }

  isForecast(index) {
    return this.issue !== null && this.times[index] > this.issue;
  }

  toMetres([column, row]) {
    const { corner, spacing } = this.map;
    return [corner[0] + column * spacing, corner[1] - row * spacing];
  }

  fromMetres([x, y]) {
    const { corner, spacing } = this.map;
    return [(x - corner[0]) / spacing, (corner[1] - y) / spacing];
  }
}

async function inflate(bytes) {
  const inflater = new DecompressionStream("deflate");
  const writer = inflater.writable.getWriter();
  writer.write(bytes);
  writer.close();
  return new Uint8Array(await new Response(inflater.readable).arrayBuffer());
}
