// Times, values and places as text.

import { NO_DATA } from "./data.js";

export const hourMinute = (time) => new Date(time).toISOString().slice(11, 16);

// Placeholder dates mean nothing, so they are not shown.
export function clockText(data, time, zone) {
  const utc = `${hourMinute(time)} UTC`;
  if (!data.realTimes) return utc;
  const date = new Date(time).toISOString().slice(0, 10);
  return `${date} ${utc}${localText(time, zone)}`;
}

function localText(time, timeZone) {
  if (!timeZone) return "";
  const style = { timeZone, hour: "2-digit", minute: "2-digit", timeZoneName: "short" };
  try {
    return ` · ${new Date(time).toLocaleTimeString("en-GB", style)}`;
  } catch {
    return ""; // a zone that this browser doesn't know
  }
}

export function stampText(data, frame, index) {
  if (frame.caption) return frame.caption;
  if (frame.still) return "";
  const time = `${hourMinute(data.times[index])} UTC`;
  if (frame.lead !== undefined) return `Forecast +${Math.round(frame.lead)} min · ${time}`;
  const gap = data.gapBefore(index);
  return `Observed · ${time}${gap ? ` · after a ${gap} min gap` : ""}`;
}

export function valueText(scale, code) {
  if (code === NO_DATA) return "no data";
  if (scale.classes.length) return scale.classes[code];
  if (code === 0 && scale.lowestMeans) return scale.lowestMeans;
  const capped = code === scale.levels.length - 1 && scale.units !== "%";
  const sign = capped ? "≥ " : code === 0 && scale.levels[0] !== 0 ? "≤ " : "";
  return `${sign}${scale.levels[code].toFixed(scale.decimals)} ${scale.units}`.trim();
}

export function positionText(data, at) {
  const [lon, lat] = lonLat(data.map, at) ?? [];
  if (lon !== undefined) {
    const degrees = (value, signs) => `${Math.abs(value).toFixed(2)}°${signs[+(value < 0)]}`;
    return `${degrees(lat, "NS")} ${degrees(lon, "EW")}`;
  }
  const [x, y] = data.toMetres(at).map((metres) => Math.round(metres / 1000));
  return `x ${x} km, y ${y} km`;
}

function lonLat({ mesh, columns, rows }, [column, row]) {
  if (!mesh) return null;
  const cells = mesh.size - 1;
  const [u, v] = [(column / columns) * cells, (row / rows) * cells];
  const [i, j] = [u, v].map((place) => Math.min(cells - 1, Math.max(0, Math.floor(place))));
  const between = (a, b, share) => a + (b - a) * share;
  const [lon, lat] = [mesh.lon, mesh.lat].map((nodes) => {
    const node = (di, dj) => nodes[(j + dj) * mesh.size + i + di] ?? NaN;
    const [top, bottom] = [0, 1].map((dj) => between(node(0, dj), node(1, dj), u - i));
    return between(top, bottom, v - j);
  });
  return Number.isNaN(lon) ? null : [((lon + 540) % 360) - 180, lat];
}

// Azimuth, range and the lowest beam's height, where the case is one radar's.
export function beamText({ site, pixelKm }, [column, row]) {
  if (!site) return "";
  const [east, north] = [(column - site.at[0]) * pixelKm, (site.at[1] - row) * pixelKm];
  const range = Math.hypot(east, north);
  const azimuth = Math.round((Math.atan2(east, north) * 180) / Math.PI + 360) % 360;
  const polar = `${String(azimuth).padStart(3, "0")}° ${Math.round(range)} km`;
  const place = site.beam ? range / site.beam.stepKm : Infinity;
  if (!(place < site.beam?.heights.length - 1)) return polar;
  const [near, far] = site.beam.heights.slice(Math.floor(place));
  const height = (near + (far - near) * (place % 1)).toFixed(1);
  return `${polar} · ${site.beam.elevation}° beam ${height} km above ${site.beam.above}`;
}

// The largest of 1, 2 and 5 times a power of ten that is at most `value`.
export function roundDown(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * [5, 2, 1].find((digit) => digit * power <= value * 1.000001);
}
