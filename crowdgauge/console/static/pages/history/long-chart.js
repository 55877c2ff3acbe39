// One measure of a place over any span. Each step shows its worst value, and time that was not measured is shaded.

import { useLayoutEffect, useState } from "preact/hooks";
import uPlot from "uplot";
import { dateTime, duration } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { axisStyle, colour, usePlot } from "../../lib/plot.js";
import { useSite } from "../../lib/site.js";
import { MEASURES } from "./places.js";

/** @import { Chart, MeasureChart } from "../../lib/api-types.d.ts" */
/**
 * @typedef {object} LongChartProps
 * @property {Chart} chart
 * @property {MeasureChart} figures
 * @property {boolean} [lastWeek]
 * @property {number} [moment] a time to mark
 * @property {(from: number, to: number) => void} [onZoom]
 */

const HEIGHT = 230;
const DAY_S = 86400;
const LINES = /** @type {const} */ (["last_week", "highest", "mean", "at_least", "warning", "critical"]);

/** @param {uPlot} plot @param {Chart} chart */
function shadeBlindTime(plot, { times, end, measured_share }) {
  const { ctx, bbox } = plot;
  ctx.save();
  ctx.fillStyle = colour("unknown");
  measured_share.forEach((share, index) => {
    const [left, right] = [times[index], times[index + 1] ?? end].map((time) =>
      Math.round(plot.valToPos(time, "x", true)),
    );
    ctx.globalAlpha = 0.16 * (1 - (share ?? 0));
    ctx.fillRect(left, bbox.top, right - left, bbox.height);
  });
  ctx.restore();
}

/** @param {number} time @param {number} apartS @param {string | undefined} timeZone */
function tickLabel(time, apartS, timeZone) {
  const date = new Date(time * 1000);
  const clock = date.toLocaleTimeString([], {
    timeZone,
    hourCycle: "h23",
    timeStyle: apartS < 60 ? "medium" : "short",
  });
  if (apartS < DAY_S && !/^00.00(.00)?$/.test(clock)) return clock;
  /** @type {Intl.DateTimeFormatOptions} */
  const parts = apartS < 28 * DAY_S ? { weekday: "short", day: "numeric" } : { year: "2-digit" };
  return date.toLocaleDateString([], { timeZone, month: "short", ...parts });
}

/**
 * @param {{ current: LongChartProps }} latest @param {string | undefined} timeZone
 * @param {(index: number | undefined) => void} onPoint @returns {uPlot.Options}
 */
function options(latest, timeZone, onPoint) {
  const axis = axisStyle();
  const steps = { paths: uPlot.paths.stepped?.({ align: 1, alignGaps: 1 }), points: { show: false } };
  /** @param {uPlot} plot */
  function zoom(plot) {
    const { left, width } = plot.select;
    if (width > 4) latest.current.onZoom?.(plot.posToVal(left, "x"), plot.posToVal(left + width, "x"));
    plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
  }
  return {
    width: 0,
    height: HEIGHT,
    padding: [8, 24, 0, 0],
    legend: { show: false },
    cursor: { y: false, points: { show: false }, drag: { x: Boolean(latest.current.onZoom), setScale: false } },
    tzDate: (time) => (timeZone ? uPlot.tzDate(new Date(time * 1000), timeZone) : new Date(time * 1000)),
    scales: { y: { range: (_, __, highest) => [0, 1.1 * (highest || 1)] } },
    axes: [
      {
        ...axis,
        size: 24,
        space: 80,
        grid: { show: false },
        values: (_, ticks, __, ___, apartS) => ticks.map((time) => tickLabel(time, apartS, timeZone)),
      },
      { ...axis, size: 46, grid: { stroke: colour("line"), width: 1 } },
    ],
    series: [
      {},
      { ...steps, stroke: `${colour("muted")}88` },
      { ...steps, stroke: colour("accent"), fill: `${colour("accent")}30`, width: 1.5 },
      { ...steps, stroke: `${colour("accent")}70` },
      { ...steps, stroke: colour("confirming"), width: 1.5 },
      { ...steps, stroke: colour("warning"), dash: [5, 4] },
      { ...steps, stroke: colour("critical"), dash: [5, 4] },
    ],
    hooks: {
      drawClear: [(plot) => plot.data[0].length > 0 && shadeBlindTime(plot, latest.current.chart)],
      setSelect: [zoom],
      setCursor: [(plot) => onPoint(plot.cursor.idx ?? undefined)],
    },
  };
}

/** The last step is drawn to its end. @param {LongChartProps} props @returns {uPlot.AlignedData} */
function dataOf({ chart, figures, lastWeek }) {
  const columns = LINES.map((line) => (line === "last_week" && !lastWeek ? [] : figures[line]));
  const times = [...chart.times, chart.end];
  return [
    times,
    ...columns.map((values) => times.map((_, index) => values[Math.min(index, times.length - 2)] ?? null)),
  ];
}

/** @param {LongChartProps & { index?: number }} props */
function Legend({ chart, figures, lastWeek, index }) {
  const { digits, worst = "highest" } = MEASURES[figures.measure];
  const names = {
    highest: worst,
    mean: "mean",
    at_least: "at least",
    last_week: "a week before",
    warning: "warning",
    critical: "critical",
  };
  const drawn = /** @type {(keyof typeof names)[]} */ (Object.keys(names)).filter(
    (line) => figures[line].some((value) => value !== null) && (lastWeek || line !== "last_week"),
  );
  const share = index === undefined ? undefined : chart.measured_share[index];
  return html`
    <div class="legend">
      ${drawn.map((line) => html`<span class="key ${line}">${names[line]} <b>${index !== undefined && (figures[line][index]?.toFixed(digits) ?? "–")}</b></span>`)}
      <span class="key blind">${typeof share === "number" ? `${Math.round(100 * (1 - share))}% ` : ""}not measured</span>
    </div>`;
}

/** @param {LongChartProps} props */
export function LongChart(props) {
  const { chart, figures, lastWeek, moment } = props;
  const { timezone } = useSite().site;
  const [pointed, setPointed] = useState(/** @type {number | undefined} */ (undefined));
  const [first] = useState(() => dataOf(props));
  const { ref, plot, width } = usePlot(props, (latest) => options(latest, timezone, setPointed), first);
  useLayoutEffect(() => plot.current?.setData(dataOf(props)), [figures, lastWeek]);
  useLayoutEffect(() => {
    if (moment !== undefined) plot.current?.setCursor({ left: plot.current.valToPos(moment, "x"), top: 0 });
  }, [moment, width]);
  const { title, unit } = MEASURES[figures.measure];
  const index = pointed === undefined ? undefined : Math.min(pointed, chart.times.length - 1);
  return html`
    <figure class="chart long-chart" aria-label=${title}>
      <figcaption>
        <strong>${title}</strong><span>${unit === "people" ? "" : `${unit}, `}in steps of ${duration(chart.step)}</span>
        <span>${index !== undefined && dateTime(chart.times[index], chart.step < 60 ? "medium" : "short")}</span>
      </figcaption>
      <div ref=${ref}></div>
      <${Legend} ...${props} index=${index} />
    </figure>`;
}
