// Stored alerts, newest first, a page at a time.

import { useState } from "preact/hooks";
import { Badge, Loading, Table } from "../../components/page.js";
import { get } from "../../lib/api.js";
import { dateTime, duration } from "../../lib/format.js";
import { useResource } from "../../lib/hooks.js";
import { html } from "../../lib/html.js";
import { link } from "../../lib/router.js";
import { placeTitle } from "./places.js";

/** @import { IncidentView } from "../../lib/api-types.d.ts" */

const HEADINGS = ["Began", "Place", "Level", "Lasted", "Acknowledged", "Ended"];

/** @param {IncidentView} incident */
function ending({ ended, all_clear, level, reason }) {
  if (level === "unknown") return html`${ended ? "sees again" : "still unknown"}<small>${reason}</small>`;
  if (!ended) return "still standing";
  return all_clear ? "all clear" : html`no all-clear<small>${reason}</small>`;
}

/** @param {IncidentView} incident */
const rowOf = (incident) => ({
  key: incident.id,
  cells: [
    html`<a href=${link("incident", incident.id)}><time>${dateTime(incident.began)}</time></a>`,
    placeTitle(incident.place),
    html`<${Badge} state=${incident.level} />`,
    incident.ended && duration(incident.ended - incident.began),
    incident.acknowledged
      ? html`${incident.acknowledged_by}<small>after ${duration(incident.acknowledged - incident.began)}</small>`
      : html`<span class="hint">no</span>`,
    ending(incident),
  ],
});

/** Give it a `key` that changes with the query. @param {{ query: import("../../lib/api.js").Query, limit: number }} props */
export function IncidentList({ query, limit }) {
  const [offset, setOffset] = useState(0);
  const page = { ...query, limit, offset };
  const { data, refusal } = useResource(() => get("v1/incidents", page), page, { everyMs: 10_000 });
  if (!data) return html`<${Loading} refusal=${refusal} />`;
  if (!data.incidents.length) return html`<p class="hint">No alert matches in this time.</p>`;
  const older = data.next_offset;
  return html`
    <${Table} headings=${HEADINGS} rows=${data.incidents.map(rowOf)} />
    <div class="actions">
      ${offset > 0 && html`<button type="button" onClick=${() => setOffset(offset - limit)}>Newer</button>`}
      ${older && html`<button type="button" onClick=${() => setOffset(older)}>Older</button>`}
    </div>`;
}
