// Every zone, worst first, beside the cameras that matter most.

import { useState } from "preact/hooks";
import { useFilter } from "../components/filter.js";
import { Tile } from "../components/live-picture.js";
import { Empty, Note, Panel } from "../components/page.js";
import { ZoneList } from "../components/zone-list.js";
import { allRows } from "../lib/areas.js";
import { counted } from "../lib/format.js";
import { classes, html } from "../lib/html.js";
import { link } from "../lib/router.js";
import { useSite } from "../lib/site.js";
import { useSteadyOrder } from "../lib/steady-order.js";
import { worstByCamera, zoneTitle } from "../lib/zones.js";

/** @import { Row } from "../lib/zones.js" */

const PAGE_ROWS = 50;
const TILES = 4;

/** @param {{ rows: Row[] }} props */
function Summary({ rows }) {
  /** @param {(row: Row) => unknown} test */
  const count = (test) => rows.filter(test).length;
  const cards = [
    ["critical", count((row) => row.state === "critical"), "critical"],
    ["warning", count((row) => row.state === "warning"), "warning"],
    ["confirming", count((row) => row.zone.confirming), "confirming"],
    ["unknown", count((row) => !row.zone.measured), "not measured"],
  ];
  return html`
    <div class="summary" role="group" aria-label="Summary">
      ${cards.map(([kind, number, text]) => html`<div class=${classes(`${kind}`, number ? "lit" : "")}><b>${number}</b> <span>${text}</span></div>`)}
      <div class="total"><b>${count((row) => row.zone.measured).toLocaleString()}</b> <span>of ${counted(rows.length, rows.some((row) => row.area) ? "place" : "zone")} measured</span></div>
    </div>`;
}

/** @param {{ rows: Row[] }} props */
function WorstCameras({ rows }) {
  const { items, listeners } = useSteadyOrder(worstByCamera(rows).map((row) => ({ key: row.camera.camera, row })));
  return html`
    <div class="tiles" ...${listeners}>${items.slice(0, TILES).map(({ key, row }) => html`<${Tile} key=${key} worst=${row} />`)}</div>`;
}

/** A filter must not hide an alert in silence. @param {{ all: Row[], shown: Row[] }} props */
export function HiddenAlerts({ all, shown }) {
  const hidden = all.filter((row) => row.zone.alert_id).length - shown.filter((row) => row.zone.alert_id).length;
  return hidden > 0 && html`<${Note} kind="warning">The filter hides ${counted(hidden, "alert")}.<//>`;
}

export function NoCameras() {
  const { site } = useSite();
  return html`
    <${Empty} title="No cameras yet">
      ${site.editable ? html`<a class="button primary" href=${link("add")}>Add camera</a>` : "An admin can add them."}
    <//>`;
}

/** @param {{ query: URLSearchParams }} props */
export function OverviewPage({ query }) {
  const { site } = useSite();
  const filter = useFilter(query);
  const [asked, setAsked] = useState(PAGE_ROWS);
  if (!site.cameras.length) return html`<${NoCameras} />`;
  const all = allRows(site);
  const rows = all.filter((row) => filter.matches(row.camera, zoneTitle(row.zone.name)));
  const most = Math.max(asked, rows.filter((row) => row.zone.alert_id).length);
  return html`
    <h1 class="unseen">Overview</h1>
    <${Summary} rows=${all} />
    <div class="overview">
      <div class="stack">
        ${filter.controls}
        <${HiddenAlerts} all=${all} shown=${rows} />
        <${Panel} flush>
          <${ZoneList} rows=${rows} most=${most} />
          ${!rows.length && html`<${Empty} title="No zone matches" />`}
        <//>
        ${rows.length > most && html`<button type="button" onClick=${() => setAsked(most + 2 * PAGE_ROWS)}>Show more of the other ${counted(rows.length - most, "zone")}</button>`}
      </div>
      <${WorstCameras} rows=${rows.filter((row) => !row.area)} />
    </div>`;
}
