// Any place over any time, and the log of the whole site's alerts.

import { useState } from "preact/hooks";
import { Check, Choice } from "../../components/fields.js";
import { Empty, Loading, Note, Panel, Title } from "../../components/page.js";
import { apiUrl, get } from "../../lib/api.js";
import { dateTime } from "../../lib/format.js";
import { useResource } from "../../lib/hooks.js";
import { html } from "../../lib/html.js";
import { go, link } from "../../lib/router.js";
import { useSite } from "../../lib/site.js";
import { IncidentList } from "./incident-list.js";
import { LongChart } from "./long-chart.js";
import { placeNames, placeTitle } from "./places.js";
import { RangePicker, rangeOf } from "./range.js";
import { WeekTable } from "./week-table.js";

/** @import { PlaceView } from "../../lib/api-types.d.ts" */
/** @import { Range } from "./range.js" */

const LEVELS = Object.entries({ "": "Any", critical: "Critical", warning: "Warning", unknown: "Camera unknown" });
const RESPONSES = Object.entries({ "": "Any", true: "Acknowledged", false: "Not acknowledged" });
const SHORTEST_ZOOM_S = 120;

const useIndex = () =>
  useResource(() => get("history/places"), "places", { everyMs: 10_000, revision: useSite().site.config_revision });

/** @param {string} page @param {URLSearchParams} query @returns {(change: Record<string, string>) => void} */
const changer = (page, query) => (change) => go(link(page, "", { ...Object.fromEntries(query), ...change }));

/** @param {PlaceView[]} places @returns {[string, string][]} */
const optionsOf = (places) => places.map((place) => [String(place.id), placeTitle(place)]);

/** @param {{ until?: number }} props */
const Simulated = ({ until }) =>
  until &&
  html`<${Note} kind="warning">The history before ${dateTime(until, "short")} is simulated. It was not measured anywhere.<//>`;

/** @param {{ place: PlaceView, range: Range, change: (range: Range) => void }} props */
function PlaceHistory({ place, range, change }) {
  const [lastWeek, setLastWeek] = useState(true);
  const query = { place: place.id, ...range };
  const live = range.to === "now" && ["1h", "1d"].includes(range.from);
  const { data, refusal } = useResource(() => get("history/chart", query), query, {
    everyMs: live ? 10_000 : undefined,
  });
  if (!data) return html`<${Loading} refusal=${refusal} />`;
  /** @param {number} from @param {number} to */
  const zoom = (from, to) => change({ from: from.toFixed(0), to: Math.max(to, from + SHORTEST_ZOOM_S).toFixed(0) });
  const rows = { ...placeNames(place), ...range, step: data.step < 60 ? "10s" : "1m", format: "csv" };
  return html`
    <${Panel}>
      ${data.measures.map((figures) => html`<${LongChart} key=${figures.measure} chart=${data} figures=${figures} lastWeek=${lastWeek} onZoom=${zoom} />`)}
      <div class="actions apart">
        <${Check} label="Show the same time a week before" checked=${lastWeek} onChange=${setLastWeek} />
        <small>Drag across a chart to look closer.</small>
        <a class="button" download href=${apiUrl("v1/history", rows)}>Download CSV</a>
      </div>
    <//>
    <${WeekTable} place=${place.id} range=${range} measures=${data.measures.map((each) => each.measure)} />
    ${!place.line && html`<${Panel} title="Alerts here"><${IncidentList} key=${JSON.stringify(query)} query=${{ ...placeNames(place), ...range }} limit=${10} /><//>`}`;
}

/** @param {{ query: URLSearchParams }} props */
export function HistoryPage({ query }) {
  const { site } = useSite();
  const { data, refusal } = useIndex();
  if (!data) return html`<${Loading} refusal=${refusal} />`;
  const [range, change] = [rangeOf(query, "1d"), changer("history", query)];
  const places = data.places.filter((each) => each.kind !== "camera");
  const place =
    places.find((each) => String(each.id) === query.get("place")) ??
    places.find((each) => each.camera === query.get("camera") || each.area === query.get("area")) ??
    places[0];
  if (!place) return html`<${Empty} title="There is no history yet">It begins when the site has a camera.<//>`;
  return html`
    <${Title} title="History" note=${site.timezone && `Times are those of ${site.timezone}.`}>
      <a class="button" href=${link("alerts", "", range)}>Alert log</a>
      <a class="button" download href=${apiUrl("v1/report", range)}>Download report</a>
    <//>
    <${Simulated} until=${data.simulated_until} />
    <div class="history-controls">
      <${Choice} label="Place" options=${optionsOf(places)} value=${String(place.id)} onChange=${(/** @type {string} */ id) => change({ place: id })} />
      <${RangePicker} range=${range} onChange=${change} />
    </div>
    <${PlaceHistory} place=${place} range=${range} change=${change} />`;
}

/** @param {{ query: URLSearchParams }} props */
export function AlertLogPage({ query }) {
  const { data, refusal } = useIndex();
  if (!data) return html`<${Loading} refusal=${refusal} />`;
  const [range, change] = [rangeOf(query, "7d"), changer("alerts", query)];
  const places = data.places.filter((each) => each.kind !== "line");
  const place = places.find((each) => String(each.id) === query.get("place"));
  const [level, acknowledged] = [query.get("level") || undefined, query.get("acknowledged") || undefined];
  const wanted = { ...range, ...(place && placeNames(place)), level, acknowledged };
  /** @param {string} label @param {string} key @param {string[][]} options */
  const filter = (label, key, options) =>
    html`<${Choice} label=${label} options=${options} value=${query.get(key) ?? ""} onChange=${(/** @type {string} */ value) => change({ [key]: value })} />`;
  return html`
    <${Title} title="Alert log" note="Every alert of the site, newest first. Open one to play it back.">
      <a class="button" href=${link("history", "", range)}>Charts</a>
      <a class="button" download href=${apiUrl("v1/incidents", { ...wanted, format: "csv" })}>Download CSV</a>
    <//>
    <${Simulated} until=${data.simulated_until} />
    <div class="history-controls">
      ${filter("Place", "place", [["", "Anywhere"], ...optionsOf(places)])}
      ${filter("Level", "level", LEVELS)}
      ${filter("Response", "acknowledged", RESPONSES)}
      <${RangePicker} range=${range} onChange=${change} />
    </div>
    <${Panel}><${IncidentList} key=${JSON.stringify(wanted)} query=${wanted} limit=${50} /><//>`;
}
