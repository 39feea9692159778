// The chart of every panel's values at the clicked point: one plot for each quantity.

import { NO_DATA } from "./data.js";
import { INK, fillBox, sizedContext, stroke, write } from "./paint.js";
import { hourMinute, roundDown } from "./words.js";

const MARGIN = { left: 40, right: 14, top: 20, bottom: 18 };

// [{scale, lines: [{colour, values}]}], with null for a time that has no value.
export async function seriesAt(data, at) {
  const plots = new Map();
  for (const { frames, colour } of data.panels) {
    const own = frames.map((frame) => (frame && !frame.borrowed && !frame.still ? frame : null));
    const scale = data.scales[own.find(Boolean)?.scale];
    if (!scale || scale.classes.length) continue;
    const values = await Promise.all(
      own.map(async (frame) => {
        const code = frame ? data.codeAt(await data.codes(frame), at) : NO_DATA;
        return code === NO_DATA ? null : scale.levels[code];
      }),
    );
    if (!plots.has(scale)) plots.set(scale, { scale, lines: [] });
    plots.get(scale).lines.push({ colour: colour ?? "#ffffff", values });
  }
  return [...plots.values()];
}

export function drawSeries(canvas, data, plots, index) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const context = sizedContext(canvas, width, height);
  plots.forEach((plot, i) => {
    context.save();
    context.translate((i * width) / plots.length + MARGIN.left, MARGIN.top);
    const across = width / plots.length - MARGIN.left - MARGIN.right;
    drawPlot(context, data, plot, index, across, height - MARGIN.top - MARGIN.bottom);
    context.restore();
  });
}

function valueAxis({ scale, lines }) {
  const values = lines.flatMap((line) => line.values).filter((value) => value !== null);
  const least = { dBZ: 60, "%": 100 }[scale.units] ?? -Infinity;
  const low = scale.levels[0] === 0 || !values.length ? 0 : Math.min(...values);
  const span = scale.units === "K" ? 10 : 10 ** (1 - scale.decimals); // so that noise looks small
  const high = Math.max(...values, least, low + span);
  const step = roundDown((high - low) / 2);
  return { low: Math.floor(low / step) * step, high: Math.ceil(high / step) * step, step };
}

function drawPlot(context, data, plot, index, width, height) {
  const { low, high, step } = valueAxis(plot);
  const [start, end] = [data.times[0], data.times.at(-1)];
  const x = (time) => (end > start ? ((time - start) / (end - start)) * width : width / 2);
  const y = (value) => height * (1 - (value - low) / (high - low));
  const small = { colour: INK.muted, size: 11 };
  write(context, [plot.scale.title, plot.scale.units].filter(Boolean).join(", "), 0, -11, small);
  if (data.isForecast(data.times.length - 1)) {
    const from = Math.max(0, x(data.issue));
    fillBox(context, "rgba(255, 179, 71, 0.08)", from, 0, width - from, height);
  }
  for (let value = low; value < high + step / 2; value += step) {
    fillBox(context, INK.rule, 0, Math.round(y(value)), width, 1);
    write(context, String(+value.toFixed(3)), -6, y(value), { ...small, align: "right" });
  }
  const every = Math.ceil((data.times.length * 56) / width);
  data.times.forEach((time, i) => {
    if (i % every === 0)
      write(context, hourMinute(time), x(time), height + 10, { ...small, align: "center" });
  });
  fillBox(context, INK.muted, x(data.times[index]), 0, 1, height);
  for (const { colour, values } of plot.lines) {
    context.beginPath();
    values.forEach((value, i) => {
      if (value === null) return;
      const at = [x(data.times[i]), y(value)];
      const joined = i > 0 && values[i - 1] !== null && !data.gapBefore(i);
      if (joined) context.lineTo(...at);
      else context.moveTo(...at);
      fillBox(context, colour, at[0] - 2, at[1] - 2, 4, 4);
    });
    stroke(context, colour, 1.8);
  }
}
