// Which model serves, how good it is, and retraining: its progress, its runs, and the way back.

import { useState } from "preact/hooks";
import { Dialog } from "../../components/dialog.js";
import { Loading, Note, Panel, Problem, Title } from "../../components/page.js";
import { get, post } from "../../lib/api.js";
import { dateTime, duration, sentence } from "../../lib/format.js";
import { useAction, useResource } from "../../lib/hooks.js";
import { html } from "../../lib/html.js";
import { useSite } from "../../lib/site.js";
import { Accuracy } from "./accuracy.js";
import { ResultBadge, Runs } from "./runs.js";

/** @typedef {{ models: import("../../lib/api-types.d.ts").Models }} Props */

/** @param {Props} props */
function Serving({ models: { serving, chosen, previous, refusal, fixed } }) {
  const [asking, setAsking] = useState(/** @type {{ from: string, to: string } | undefined} */ (undefined));
  const switching = !refusal && chosen.version !== serving.version;
  return html`
    <${Panel} title="Serving now">
      <div><strong class="headline">${serving.name}</strong><small>version ${serving.version}</small></div>
      ${switching && html`<${Note}>Changing to ${chosen.name}…<//>`}
      ${refusal && html`<${Note} kind="critical">${chosen.name} should serve, and is refused: ${refusal}<//>`}
      ${fixed && html`<p class="hint">The config fixes this model, so retraining promotes no other.</p>`}
      <div class="actions">
        ${previous && html`<button type="button" onClick=${() => setAsking({ from: chosen.version, to: previous.name })}>Roll back to ${previous.name}</button>`}
      </div>
    <//>
    ${
      asking &&
      html`<${Dialog} title="Roll back to ${asking.to}" confirm="Roll back" danger onClose=${() => setAsking(undefined)}
        action=${() => post("models/rollback", {}, { version: asking.from })}>
        <p>Every camera is counted with it within seconds. Alerts and hold times carry on.</p>
      <//>`
    }`;
}

/** @param {Props} props */
function Retraining({ models: { runs, progress, next_run, external } }) {
  const { site } = useSite();
  const { run, refusal } = useAction();
  const verdict = runs.find((each) => each.result === "promoted" || each.result === "rejected");
  const started = runs[0]?.result === "running" && runs[0].started;
  return html`
    <${Panel} title="Retraining">
      ${
        progress &&
        html`<div class="progress" role="status">
          <span>${progress.stage}${progress.share !== undefined && `, ${Math.round(100 * progress.share)}%`}</span>
          <small>${started && `for ${duration(site.time - started)}`}</small>
          <progress key=${progress.stage} value=${progress.share} aria-label=${progress.stage}></progress>
        </div>`
      }
      ${verdict && html`<p>Last verdict: <${ResultBadge} run=${verdict} /> on ${dateTime(verdict.started, "short")}<small>${verdict.reason && sentence(verdict.reason)}</small></p>`}
      <p class="hint">
        ${next_run ? `The next run is due on ${dateTime(next_run, "short")}.` : "No run is scheduled."}
        ${external && " A timer or CronJob starts it, outside this process."}
      </p>
      <${Problem} refusal=${refusal} />
      <div class="actions">
        ${!external && html`<button type="button" class="primary" disabled=${Boolean(progress)} onClick=${() => run(() => post("models/retrain"))}>Retrain now</button>`}
      </div>
    <//>`;
}

export function ModelsPage() {
  const { site } = useSite();
  const { data, refusal } = useResource(() => get("models"), site.disconnected, { everyMs: 1000 });
  return html`
    <${Title} title="Models" />
    ${
      data
        ? html`<div class="split even stretch"><${Serving} models=${data} /><${Retraining} models=${data} /></div>
            <${Accuracy} version=${data.serving.version} />
            <${Runs} runs=${data.runs} />`
        : html`<${Loading} refusal=${refusal} />`
    }`;
}
