// A value over time, against its limits. A blind spell is a gap, not a line.

import { useLayoutEffect } from "preact/hooks";
import { clockTime } from "../lib/format.js";
import { html } from "../lib/html.js";
import { axisStyle, colour, usePlot } from "../lib/plot.js";

/** @import uPlot from "uplot" */
/**
 * @typedef {object} ChartProps
 * @property {string} title
 * @property {string} unit
 * @property {number[]} times in Unix seconds
 * @property {(number | null)[]} values null where nothing was measured
 * @property {[number, number]} span
 * @property {{ level: string, limit: number }[]} limits
 */

const HEIGHT = 150;

/** @param {uPlot} plot @param {ChartProps["limits"]} limits */
function drawLimits(plot, limits) {
  const { ctx, bbox } = plot;
  ctx.save();
  ctx.setLineDash([5 * devicePixelRatio, 4 * devicePixelRatio]);
  ctx.lineWidth = devicePixelRatio;
  for (const { level, limit } of limits) {
    ctx.strokeStyle = colour(level);
    ctx.stroke(new Path2D(`M${bbox.left} ${Math.round(plot.valToPos(limit, "y", true)) + 0.5}h${bbox.width}`));
  }
  ctx.restore();
}

/** @param {{ current: ChartProps }} latest @returns {uPlot.Options} */
function options(latest) {
  const axis = axisStyle();
  const grid = { stroke: colour("line"), width: 1 };
  /** @param {number | null} highest */
  const top = (highest) => 1.15 * Math.max(1, highest ?? 0, ...latest.current.limits.map(({ limit }) => limit));
  return {
    width: 0,
    height: HEIGHT,
    padding: [8, 12, 0, 0],
    cursor: { y: false, drag: { x: false } },
    scales: { x: { range: () => latest.current.span }, y: { range: (_, __, highest) => [0, top(highest)] } },
    axes: [
      {
        ...axis,
        size: 24,
        space: 70,
        incrs: [60, 120, 300, 600],
        grid: { show: false },
        values: (_, times) => times.map((time) => clockTime(time, "short")),
      },
      { ...axis, size: 40, grid },
    ],
    series: [
      { value: (_, time) => (time ? clockTime(time) : "") },
      {
        stroke: colour("accent"),
        fill: `${colour("accent")}22`,
        width: 2,
        points: { show: false },
        value: (_, value) => (value === null ? "" : `${value} ${latest.current.unit}`),
      },
    ],
    hooks: { draw: [(plot) => drawLimits(plot, latest.current.limits)] },
  };
}

/** @param {ChartProps} props */
export function Chart(props) {
  const { ref, plot } = usePlot(props, options, [[], []]);
  useLayoutEffect(() => plot.current?.setData([props.times, props.values]));
  return html`
    <figure class="chart">
      <figcaption>
        <strong>${props.title}</strong><span>${props.unit}</span>
        ${props.limits.map(({ level, limit }) => html`<span class="limit ${level}">${level} ${limit}</span>`)}
      </figcaption>
      <div ref=${ref}></div>
    </figure>`;
}
