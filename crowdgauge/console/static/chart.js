// A zone's recent values against its limits. A blind spell is a gap, not a line.

import { clockTime, h, svg } from "./dom.js";
import { zoneTitle } from "./zones.js";

export const SPAN_S = 600;
const [WIDTH, HEIGHT, LEFT, TOP, BOTTOM] = [560, 130, 34, 8, 20];
const LONGEST_STEP_S = 10;

function chart(name, measure, limits, readings, now) {
  const key = measure === "people" ? "people" : "peak_density";
  const points = readings.map((reading) => [reading.time, reading.zones[name]?.[key]]).filter(([, value]) => value != null);
  const highest = 1.15 * Math.max(1, ...points.map(([, value]) => value), ...limits.map((limit) => limit.limit));
  const span = Math.min(SPAN_S, Math.max(120, now - (readings[0]?.time ?? now)));
  const x = (time) => LEFT + ((time - now + span) / span) * (WIDTH - LEFT);
  const y = (value) => TOP + (1 - value / highest) * (HEIGHT - TOP - BOTTOM);
  const joined = (index) => index > 0 && points[index][0] - points[index - 1][0] <= LONGEST_STEP_S;
  const path = points.map(([time, value], index) => `${joined(index) ? "L" : "M"}${x(time)},${y(value)}h0`).join("");
  const level = (value, kind) => [
    svg("line", { class: kind, x1: LEFT, x2: WIDTH, y1: y(value), y2: y(value) }),
    svg("text", { x: LEFT - 6, y: y(value) + 4, "text-anchor": "end" }, `${value}`),
  ];
  const peak = +(highest / 1.15).toFixed(measure === "people" ? 0 : 1);
  return h("figure", {},
    h("figcaption", {}, h("strong", {}, zoneTitle(name)), measure === "people" ? " people" : " peak people per m²"),
    svg("svg", { class: "chart", viewBox: `0 0 ${WIDTH} ${HEIGHT}` },
      level(0, "axis"),
      limits.every((limit) => y(limit.limit) - y(peak) > 14) && level(peak, "axis"),
      limits.map((limit) => level(limit.limit, `limit ${limit.level}`)),
      svg("path", { d: path }),
      svg("text", { x: LEFT, y: HEIGHT - 3 }, clockTime(now - span)),
      svg("text", { x: WIDTH, y: HEIGHT - 3, "text-anchor": "end" }, "now")));
}

export function zoneCharts(name, zone, readings, now) {
  const measures = new Set(zone.limits.length ? zone.limits.map((limit) => limit.measure) : ["people"]);
  return [...measures].map((measure) => chart(name, measure, zone.limits.filter((limit) => limit.measure === measure), readings, now));
}
