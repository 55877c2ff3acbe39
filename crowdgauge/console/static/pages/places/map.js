// The site map: the first page of a site that has a plan.

import { Tile } from "../../components/live-picture.js";
import { Empty, Panel } from "../../components/page.js";
import { ZoneList } from "../../components/zone-list.js";
import { allRows } from "../../lib/areas.js";
import { counted } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { link } from "../../lib/router.js";
import { useSite } from "../../lib/site.js";
import { useSteadyOrder } from "../../lib/steady-order.js";
import { worstByCamera } from "../../lib/zones.js";
import { LiveMap } from "./live-map.js";

/** @import { Row } from "../../lib/zones.js" */

const MAX_ROWS = 30;
const TILES = 2;

/** Each plan, with the level of its worst area. @param {{ shown: string, rows: Row[] }} props */
function Plans({ shown, rows }) {
  const { site } = useSite();
  const links = site.plans.map((plan) => {
    const alert = rows.find((row) => row.area?.plan === plan && row.zone.alert_id);
    return html`<a key=${plan} class="button" href=${link("map", plan)} aria-current=${plan === shown ? "page" : undefined}>
      ${plan}${alert && html`<span class="badge ${alert.state}">${alert.state}</span>`}
    </a>`;
  });
  return site.plans.length > 1 && html`<div class="actions plans">${links}</div>`;
}

/** The cameras of the worst places. @param {{ rows: Row[] }} props */
function WorstCameras({ rows }) {
  const worst = new Map(worstByCamera(rows.filter((row) => !row.area)).map((row) => [row.camera.camera, row]));
  const names = new Set(rows.flatMap((row) => row.area?.cameras ?? row.camera.camera));
  const shown = [...names].filter((name) => worst.has(name)).slice(0, TILES);
  const { items, listeners } = useSteadyOrder(shown.map((key) => ({ key })));
  return html`<div class="map-tiles" ...${listeners}>${items.map(({ key }) => html`<${Tile} key=${key} worst=${worst.get(key)} />`)}</div>`;
}

/** @param {{ name: string }} props */
export function MapPage({ name }) {
  const { site } = useSite();
  const plan = name || site.plans[0];
  if (!site.plans.includes(plan))
    return html`<${Empty} title="There is no plan named ${plan}"><a href="#/">Go to the first page</a><//>`;
  const all = allRows(site);
  /** What is wrong anywhere on the site is listed, so that the map hides nothing. @param {Row} row */
  const listed = (row) => !["ok", "plain"].includes(row.state) || (row.area && (row.area.plan ?? plan) === plan);
  const rows = all.filter(listed);
  const most = Math.max(MAX_ROWS, rows.filter((row) => row.zone.alert_id).length);
  const others = all.length - Math.min(rows.length, most);
  return html`
    <h1 class="unseen">Site map</h1>
    <${Plans} shown=${plan} rows=${all} />
    <div class="map-page">
      <${LiveMap} key=${plan} plan=${plan} />
      <div class="stack">
        ${rows.length > 0 && html`<${Panel} flush><${ZoneList} rows=${rows} most=${most} /><//>`}
        <${WorstCameras} rows=${all} />
        <div class="actions apart">
          <a href=${link("overview")}>${others ? `${counted(others, "more place")} in the overview` : "Overview"}</a>
          ${site.editable && html`<a href=${link("plan", plan)}>Set up this plan</a>`}
        </div>
      </div>
    </div>`;
}
