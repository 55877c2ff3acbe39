// How a crowd moves: arrows over a camera's picture, and the figures of zones, lines and areas.

import { Arrow, CountingLine } from "../editor/motion-shapes.js";
import { get } from "../lib/api.js";
import { counted, duration } from "../lib/format.js";
import { useResource } from "../lib/hooks.js";
import { html } from "../lib/html.js";
import { useSite } from "../lib/site.js";
import { zoneTitle } from "../lib/zones.js";
import { Panel, Table } from "./page.js";

/** @import { LineStatus, MovementView, Outlines, ZoneMovement } from "../lib/api-types.d.ts" */
/** @import { Point } from "../editor/viewport.js" */

const ARROW_S = 0.5; // an arrow is as long as this much walking

/** Nothing is fetched for a camera that measures no motion. @param {string} camera @param {Outlines | undefined} outlines */
export function useMovement(camera, outlines) {
  const { site } = useSite();
  const wanted = Boolean(outlines?.motion);
  const load = async () => (wanted ? get("movement", { camera }) : undefined);
  return useResource(load, [camera, wanted, site.disconnected], { everyMs: 1000 }).data;
}

/** @param {{ movement: MovementView, outlines: Outlines, size: Point }} props */
export function MovementLayer({ movement, outlines, size }) {
  /** @param {number[]} point @returns {Point} */
  const place = ([x, y]) => [x * size[0], y * size[1]];
  return html`
    <svg class="layer">
      ${outlines.lines.filter(({ ends }) => ends.length).map(({ name, ends }) => html`<${CountingLine} name=${name} ends=${ends.map(place)} within=${size} />`)}
      ${movement.arrows.map(([x, y, dx, dy]) => html`<${Arrow} kind="motion" from=${place([x, y])} way=${place([dx * ARROW_S, dy * ARROW_S])} />`)}
    </svg>`;
}

/** @param {number | undefined} value @param {number} digits @param {string} unit */
const figure = (value, digits, unit = "") => (value === undefined ? "–" : `${value.toFixed(digits)}${unit}`);

/** @param {number} total @param {number} [perMinute] */
const crossings = (total = 0, perMinute = undefined) =>
  html`<b>${Math.round(total).toLocaleString()}</b> ${perMinute !== undefined && html`<small>${perMinute.toFixed(0)}/min</small>`}`;

/** @param {LineStatus} line */
function gaps({ measured, gaps = 0, gap_seconds = 0 }) {
  const past = gaps ? `${counted(gaps, "gap")}, ${duration(gap_seconds)} in all` : "none";
  return measured ? past : html`<strong>Not counting now</strong> ${gaps > 0 && html`<small>${past}</small>`}`;
}

const FIGURES = ["Speed", "Flow", "Counterflow", "Pressure"];

/** @param {string} title @param {ZoneMovement} movement */
const rowOf = (title, { name, speed, flow, counterflow, pressure }) => ({
  key: name,
  cells: [
    title,
    figure(speed, 2, " m/s"),
    figure(flow, 0, " per m per min"),
    figure(counterflow && 100 * counterflow, 0, "%"),
    figure(pressure, 2, " per s²"),
  ],
});

/** It is left out while the area's motion is not measured. @param {{ area: string }} props */
export function AreaMovementPanel({ area }) {
  const { site } = useSite();
  const { data } = useResource(() => get("area/movement", { area }), [area, site.disconnected], { everyMs: 1000 });
  if (data?.counterflow === undefined) return null;
  return html`<${Panel} title="Movement"><${Table} headings=${["Area", ...FIGURES]} rows=${[rowOf(area, data)]} /><//>`;
}

/** @param {{ movement: MovementView }} props */
export function MovementPanel({ movement }) {
  const zones = movement.zones.map((zone) => rowOf(zoneTitle(zone.name), zone));
  const lines = movement.lines.map(({ name, status }) => ({
    key: name,
    cells: [
      name,
      crossings(status.forward, status.forward_per_minute),
      crossings(status.backward, status.backward_per_minute),
      gaps(status),
    ],
  }));
  return html`
    <${Panel} title="Movement">
      <${Table} headings=${["Zone", ...FIGURES]} rows=${zones} />
      ${lines.length > 0 && html`<${Table} headings=${["Line", "Forward", "Backward", "Gaps"]} rows=${lines} />`}
    <//>`;
}
