// Every retraining, newest first, and the report of each that was judged.

import { useState } from "preact/hooks";
import { Badge, Loading, Panel, Table } from "../../components/page.js";
import { apiUrl, get } from "../../lib/api.js";
import { dateTime, duration, sentence } from "../../lib/format.js";
import { useResource } from "../../lib/hooks.js";
import { html } from "../../lib/html.js";

/** @import { Outcome } from "../../lib/api-types.d.ts" */

const PAGE = 10;
const STATES = { promoted: "ok", rejected: "warning", failed: "critical", skipped: "unknown", running: "plain" };

/** @param {{ run: Outcome }} props */
export const ResultBadge = ({ run }) => html`<${Badge} state=${STATES[run.result]}>${run.result}<//>`;

/** @param {{ name: string }} props */
function Report({ name }) {
  const { data, refusal } = useResource(() => get("models/report", { name }), name);
  if (!data) return html`<${Loading} refusal=${refusal} />`;
  const rows = data.comparisons.map((row) => ({
    key: row.subject,
    cells: [
      row.subject,
      row.true.length,
      ...[row.live_mae, row.candidate_mae, row.allowed_mae].map((mae) => mae.toFixed(2)),
      html`<${Badge} state=${row.passed ? "ok" : "warning"}>${row.passed ? "passed" : "failed"}<//>`,
    ],
  }));
  return html`
    <div class="report stack">
      <h3>${data.candidate} against ${data.live}</h3>
      <${Table} headings=${["On", "Frames", "Live model", "Candidate", "Must be under", ""]} rows=${rows} />
      <p class="hint">
        Each figure is a mean error, in people. In a model-labelled row it is only the mean difference from the teacher's
        counts, which is not accuracy.
        ${data.unjudged_cameras.length > 0 && ` The error is not known on ${data.unjudged_cameras.join(", ")}.`}
      </p>
      <img src=${apiUrl("models/plots", { name })} alt="Counted against true people, and the mean errors" />
    </div>`;
}

/** @param {{ run: Outcome }} props */
function Run({ run }) {
  const [open, setOpen] = useState(false);
  return html`
    <li>
      <${ResultBadge} run=${run} />
      <div>${run.reason && sentence(run.reason)}<small>${dateTime(run.started, "short")}${run.seconds > 0 && `, took ${duration(run.seconds)}`}</small></div>
      ${run.report && html`<button type="button" aria-expanded=${open} onClick=${() => setOpen(!open)}>Report</button>`}
      ${open && html`<${Report} name=${run.report} />`}
    </li>`;
}

/** @param {{ runs: Outcome[] }} props */
export function Runs({ runs }) {
  const [most, setMost] = useState(PAGE);
  return html`
    <${Panel} title="Runs">
      ${!runs.length && html`<p class="hint">Retraining has never run.</p>`}
      <ul class="events">${runs.slice(0, most).map((run) => html`<${Run} key=${run.started} run=${run} />`)}</ul>
      ${runs.length > most && html`<button type="button" onClick=${() => setMost(most + 5 * PAGE)}>Show older runs</button>`}
    <//>`;
}
