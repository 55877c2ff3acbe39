// Zones as rows, the same on every page.

import { areaTitle } from "../lib/areas.js";
import { amount, clockTime, duration, sentence, unitOf } from "../lib/format.js";
import { classes, html } from "../lib/html.js";
import { link } from "../lib/router.js";
import { useSite } from "../lib/site.js";
import { useSteadyOrder } from "../lib/steady-order.js";
import { isNew, limitInPlay, load, rowTitle, WHOLE_PICTURE, zoneTitle } from "../lib/zones.js";
import { useAcknowledge } from "./acknowledge.js";
import { Icon } from "./icons.js";
import { Badge } from "./page.js";

/** @import { ZoneView } from "../lib/api-types.d.ts" */
/** @import { Row } from "../lib/zones.js" */

const FULL_SCALE = 1.25; // of the limit
const STEADY_PER_MINUTE = 3;

/** @param {{ zone: ZoneView }} props */
function Gauge({ zone }) {
  const limit = limitInPlay(zone);
  if (limit?.value === undefined) return html`<div class="gauge"></div>`;
  return html`
    <div class="gauge">
      <div class="track"><div style=${{ width: `${Math.min(100, (100 * load(limit)) / FULL_SCALE)}%` }}></div></div>
      <small>${amount(limit.value, limit.measure)} of ${limit.limit} ${unitOf(limit.measure)}</small>
    </div>`;
}

/** @param {{ zone: ZoneView }} props */
function Trend({ zone }) {
  const { people_per_minute: rate, seconds_to_critical: soon } = zone;
  const moving = rate !== undefined && Math.abs(rate) >= STEADY_PER_MINUTE;
  const forecast =
    soon !== undefined && soon > 0 && zone.level !== "critical" && `critical in ${duration(Math.ceil(soon / 5) * 5)}`;
  const warning = zone.confirming ? `over the ${zone.confirming} limit, confirming` : forecast;
  return html`
    <div class="trend">
      ${moving ? `${rate > 0 ? "▲" : "▼"} ${Math.abs(rate)}/min` : rate !== undefined && "steady"}
      ${warning && html`<small class="soon">${warning}</small>`}
    </div>`;
}

/** @param {{ row: Row }} props */
function Response({ row }) {
  const acknowledge = useAcknowledge();
  const { acknowledgement: seen, alert_id } = row.zone;
  if (!alert_id) return null;
  const label = `Acknowledge ${rowTitle(row, ", ")}`;
  return html`
    <div class="response">
      ${seen && html`<small title=${seen.note}><${Icon} name="check" /> Acknowledged by ${seen.who} at ${clockTime(seen.time, "short")}${seen.note && `: ${seen.note}`}</small>`}
      ${!seen && acknowledge && html`<button type="button" class="solid" aria-label=${label} onClick=${() => acknowledge(row)}>Acknowledge</button>`}
      ${!seen && !acknowledge && html`<small>Not acknowledged</small>`}
    </div>`;
}

/** @param {{ row: Row, byCamera: boolean }} props */
function ZoneRow({ row, byCamera }) {
  const { site } = useSite();
  const { camera, zone, state, area } = row;
  const truth = zone.name === WHOLE_PICTURE ? camera.true_people : undefined;
  const figures = () => html`
    <div class="figure people"><b>${zone.people?.toFixed(0)}</b><small>${truth === undefined ? "people" : `true ${truth}`}</small></div>
    <div class="figure density" title=${zone.grade && `Mean ${zone.density} per m², Fruin grade ${zone.grade}`}>
      ${zone.peak_density !== undefined && html`<b>${zone.peak_density.toFixed(1)}</b><small>peak/m² · ${zone.grade}</small>`}
    </div>
    <${Gauge} zone=${zone} />
    <${Trend} zone=${zone} />`;
  return html`
    <li class=${classes("zone-row", state, isNew(zone) && "new")}>
      <div class="state"><${Badge} state=${state} />${zone.since && html`<small>for ${duration(site.time - zone.since)}</small>`}</div>
      <div class="place">
        ${byCamera ? html`<a href=${link(area ? "area" : "camera", camera.camera)}>${camera.camera}</a><small>${area ? areaTitle(area) : zoneTitle(zone.name)}</small>` : html`<strong>${zoneTitle(zone.name)}</strong>`}
      </div>
      ${zone.measured ? figures() : html`<div class="reason">${sentence(area?.coverage && area.detail ? area.detail : `Not measured: ${camera.detail ?? "its level is not known yet"}`)}</div>`}
      <${Response} row=${row} />
    </li>`;
}

/** The first `most` of the ranked rows. @param {{ rows: Row[], most?: number, byCamera?: boolean }} props */
export function ZoneList({ rows, most, byCamera = true }) {
  const { items, listeners } = useSteadyOrder(rows);
  return html`
    <ul class="zone-list" aria-label="Zones" ...${listeners}>
      ${items.slice(0, most).map((row) => html`<${ZoneRow} key=${row.key} row=${row} byCamera=${byCamera} />`)}
    </ul>`;
}
