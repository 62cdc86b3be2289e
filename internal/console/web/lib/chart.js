// Plots stacked bars as SVG, at its true size so that the labels stay readable.

import { svg } from "./dom.js";

/** @typedef {{name: string, values: number[]}} Series a value for each label */

const [height, top, bottom, left] = [260, 10, 26, 52];
const labelWidth = 64;

/**
 * The bars of the nth series have the class series-n, which gives their colour.
 * @param {{title: string, labels: string[], series: Series[], width: number, format: (n: number) => string, least: number}} plot
 *   least is the smallest step of the axis
 */
export function stackedBars({ title, labels, series, width, format, least }) {
  const most = Math.max(least, ...labels.map((_, i) => series.reduce((sum, s) => sum + s.values[i], 0)));
  const step = Math.max(roundUp(most / 5), least);
  const steps = Math.ceil(most / step);
  const y = (/** @type {number} */ value) => height - bottom - (value / (step * steps)) * (height - top - bottom);
  const slot = (width - left) / labels.length;
  const bar = Math.min(slot * 0.7, 56);
  const every = Math.ceil(labelWidth / slot);

  const grid = Array.from({ length: steps + 1 }, (_, i) => [
    svg("line", { x1: left, x2: width, y1: y(i * step), y2: y(i * step) }),
    svg("text", { x: left - 8, y: y(i * step) + 4, "text-anchor": "end" }, format(i * step)),
  ]);
  const columns = labels.map((label, i) => {
    const middle = left + slot * (i + 0.5);
    let sum = 0;
    return svg("g", {},
      series.map(({ name, values }, n) => values[i] > 0 && svg("rect",
        { class: `series-${n}`, x: middle - bar / 2, width: bar, y: y((sum += values[i])), height: y(0) - y(values[i]) },
        svg("title", {}, `${label}, ${name}: ${format(values[i])}`))),
      (labels.length - 1 - i) % every === 0 && svg("text", { x: middle, y: height - 6, "text-anchor": "middle" }, label));
  });
  return svg("svg", { width, height, role: "img", "aria-label": title }, grid, columns);
}

/** To 1, 2 or 5 times a power of ten. @param {number} n */
function roundUp(n) {
  const power = 10 ** Math.floor(Math.log10(n));
  return power * ([1, 2, 5].find((factor) => factor * power >= n) ?? 10);
}
