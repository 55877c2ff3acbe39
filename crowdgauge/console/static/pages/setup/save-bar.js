// The bar that stays at the foot of the set-up page: what is wrong with the draft, and Save.

import { useState } from "preact/hooks";
import { Dialog } from "../../components/dialog.js";
import { Note } from "../../components/page.js";
import { asRefusal, Refusal } from "../../lib/api.js";
import { html } from "../../lib/html.js";

/** @param {{ clashes: string[] }} props */
const Merged = ({ clashes }) => html`
  <${Note} kind="warning">
    Not saved: someone else changed this camera meanwhile. Their changes are now on the page with yours.
    ${clashes.length > 0 && ` You both changed ${clashes.join(", ")}; yours are shown.`} Look it over, and save again.
  <//>`;

/** @param {{ editing: ReturnType<typeof import("./saving.js").useDraft>, onShow: (field: string) => void }} props */
export function SaveBar({ editing, onShow }) {
  const { history, dirty, saved, clashes, check, action, save, discard } = editing;
  const [doubts, setDoubts] = useState(/** @type {string[]} */ ([]));
  const refusal = action.refusal ?? check.refusal;
  const field = refusal?.field;

  async function attempt() {
    try {
      if (history.value.sketch) throw new Refusal("Finish or cancel the drawing first.");
      const found = await editing.doubts();
      if (found.length) setDoubts(found);
      else await save();
    } catch (error) {
      const { field } = asRefusal(error);
      if (field) onShow(field);
      throw error;
    }
  }
  const state = dirty ? "Unsaved changes" : saved && "Saved. It is in use now.";
  return html`
    <div class="save-bar">
      <div class="stack">
        ${clashes && html`<${Merged} clashes=${clashes} />`}
        ${
          refusal
            ? html`<div class="note critical" role="alert">${refusal.message} ${field && html`<button type="button" class="link" onClick=${() => onShow(field)}>Show</button>`}</div>`
            : html`<span role="status" class=${dirty ? "hint" : "saved"}>${state}</span>`
        }
      </div>
      <div class="actions">
        <button type="button" disabled=${!dirty} onClick=${discard}>Discard</button>
        <button type="button" class="primary" onClick=${() => action.run(attempt)}>Save</button>
      </div>
    </div>
    ${
      doubts.length > 0 &&
      html`<${Dialog} title="This calibration looks doubtful" confirm="Save anyway" danger action=${save} onClose=${() => setDoubts([])}>
        ${doubts.map((doubt) => html`<${Note} kind="warning">${doubt}<//>`)}
        <p class="hint">Every figure in people per m² rests on it.</p>
      <//>`
    }`;
}
