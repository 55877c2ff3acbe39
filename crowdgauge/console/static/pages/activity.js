// Who changed or acknowledged what, with the values before and after.

import { useState } from "preact/hooks";
import { Input } from "../components/fields.js";
import { Empty, Loading, Panel, Table, Title } from "../components/page.js";
import { get } from "../lib/api.js";
import { dateTime } from "../lib/format.js";
import { useResource } from "../lib/hooks.js";
import { html } from "../lib/html.js";

/** @param {{ changes: import("../lib/api-types.d.ts").Change[] }} props */
const Changes = ({ changes }) =>
  changes.map(
    ({ key, before, after }) => html`
      <div class="change">
        <span>${key}</span> ${before !== undefined && html`<del>${before}</del>`} ${after !== undefined && html`<ins>${after}</ins>`}
      </div>`,
  );

export function ActivityPage() {
  const [search, setSearch] = useState("");
  const [cursors, setCursors] = useState(/** @type {number[]} */ ([]));
  const query = { search, before: cursors.at(-1) };
  const { data, refusal } = useResource(() => get("activity", query), query, { everyMs: 5000, afterMs: 150 });
  /** @param {string} text */
  function find(text) {
    setSearch(text);
    setCursors([]);
  }
  const rows = data?.entries.map((entry) => ({
    key: entry.id,
    cells: [
      html`<time>${dateTime(entry.time)}</time>`,
      entry.who,
      html`${entry.action} <strong>${entry.subject}</strong>`,
      entry.changes.length > 0 && html`<${Changes} changes=${entry.changes} />`,
    ],
  }));
  const older = data?.older;
  return html`
    <${Title} title="Activity" note="What people did in this console, newest first.">
      <div class="filter"><${Input} type="search" aria-label="Search" placeholder="Search people and cameras" value=${search} onChange=${find} /></div>
    <//>
    ${!rows && html`<${Loading} refusal=${refusal} />`}
    ${rows?.length === 0 && html`<${Empty} title=${search ? "Nothing matches" : "Nothing yet"} />`}
    ${Boolean(rows?.length) && html`<${Panel} flush><${Table} headings=${["When", "Who", "What", "Before and after"]} rows=${rows} /><//>`}
    <div class="actions">
      ${cursors.length > 0 && html`<button type="button" onClick=${() => setCursors(cursors.slice(0, -1))}>Newer</button>`}
      ${older && html`<button type="button" onClick=${() => setCursors([...cursors, older])}>Older</button>`}
    </div>`;
}
