// Whether a camera measures motion, and the lines whose crossings it counts.

import { Check, Field } from "../../components/fields.js";
import { Panel } from "../../components/page.js";
import { html } from "../../lib/html.js";
import { isOn } from "./draft.js";
import { setEnds } from "./lines.js";

/** @import { Setup } from "./setup.js" */

/** @param {{ setup: Setup, id: string }} props */
function LineForm({ setup, id }) {
  const { lines } = setup.draft;
  const { [id]: line, ...others } = lines;
  /** @param {string} name */
  const rename = (name) => setup.change({ lines: { ...lines, [id]: { ...line, name } } }, id);
  return html`
    <fieldset class="line-form stack" aria-label=${line.name}>
      <${Field} label="Line name" maxlength="100" data-field="lines.${line.name.trim()}" value=${line.name} onChange=${rename} />
      <div class="actions">
        <button type="button" onClick=${() => setEnds(setup, id, line.outline.corners.toReversed())}>Swap directions</button>
        <button type="button" onClick=${() => setup.change({ lines: others })}>Remove line</button>
        <small>Drawn ${line.outline.plane ? "on the floor" : "in the picture"}</small>
      </div>
    </fieldset>`;
}

/** @param {{ setup: Setup }} props */
export function MovementStep({ setup }) {
  const { draft, change, startSketch, solved } = setup;
  return html`
    <${Panel} title="Movement">
      <${Check} label="Measure speed and direction" checked=${isOn(draft.motion)}
        onChange=${(/** @type {boolean} */ on) => change({ motion: String(on) })} />
      <p class="hint">A line, or a zone's limit on movement, turns this on too. Speed needs a calibration.</p>
      <div class="actions">
        <button type="button" disabled=${!solved} onClick=${() => startSketch("floor-line")}>Draw a line on the floor</button>
        <button type="button" onClick=${() => startSketch("picture-line")}>Draw a line in the picture</button>
      </div>
      <p class="hint">People who cross a line are counted each way. Its arrow points forward.</p>
      ${Object.keys(draft.lines).map((id) => html`<${LineForm} key=${id} setup=${setup} id=${id} />`)}
    <//>`;
}
