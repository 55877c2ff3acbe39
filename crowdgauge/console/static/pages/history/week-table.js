// Which hours of the week are the crowded ones.

import { useState } from "preact/hooks";
import { Loading, Panel, Tabs } from "../../components/page.js";
import { get } from "../../lib/api.js";
import { useResource } from "../../lib/hooks.js";
import { html } from "../../lib/html.js";
import { MEASURES } from "./places.js";

const DAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
const HOURS = Array.from({ length: 24 }, (_, hour) => String(hour).padStart(2, "0"));
const KINDS = Object.entries({ usual: "Usual peak", highest: "Highest" });

/** @param {{ days: (number | null)[][], digits: number }} props */
function Cells({ days, digits }) {
  const top = Math.max(...days.flat().map((value) => value ?? 0)) || 1;
  /** @param {number | null} value */
  const cell = (value) =>
    value === null
      ? html`<td class="blind" title="not measured">–</td>`
      : html`<td style=${{ "--heat": `${Math.round((70 * value) / top)}%` }}>${value.toFixed(digits)}</td>`;
  return html`
    <div class="week-table" tabindex="0" role="region" aria-label="Hours of the week">
      <table>
        <thead><tr><td></td>${HOURS.map((hour) => html`<th scope="col">${hour}</th>`)}</tr></thead>
        <tbody>${days.map((hours, day) => html`<tr><th scope="row">${DAYS[day]}</th>${hours.map(cell)}</tr>`)}</tbody>
      </table>
    </div>`;
}

/** @param {{ place: number, range: import("./range.js").Range, measures: string[] }} props */
export function WeekTable({ place, range, measures }) {
  const [kind, setKind] = useState(/** @type {"usual" | "highest"} */ ("usual"));
  const [chosen, choose] = useState("");
  const offered = measures.filter((each) => each !== "speed");
  const measure = offered.includes(chosen) ? chosen : offered[0];
  const query = { place, measure, ...range };
  const { data, refusal } = useResource(() => get("history/week", query), query);
  return html`
    <${Panel} title="By weekday and hour">
      <div class="actions">
        <${Tabs} label="Each hour's" options=${KINDS} value=${kind} onChange=${setKind} />
        ${offered.length > 1 && html`<${Tabs} label="Measure" options=${offered.map((each) => [each, MEASURES[each].title])} value=${measure} onChange=${choose} />`}
      </div>
      ${data ? html`<${Cells} days=${data[kind]} digits=${MEASURES[measure].digits} />` : html`<${Loading} refusal=${refusal} />`}
      <small>Over the chosen time, or the four weeks up to its end if it is shorter. The usual peak is the median of that hour's peaks.</small>
    <//>`;
}
