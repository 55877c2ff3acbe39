// The forms beside a plan that is being set up: its scale, its cameras, its walls and its areas.

import { Choice, Field } from "../../components/fields.js";
import { IconButton } from "../../components/icons.js";
import { Note, Panel } from "../../components/page.js";
import { distance } from "../../editor/viewport.js";
import { classes, html } from "../../lib/html.js";
import { link } from "../../lib/router.js";
import { useSite } from "../../lib/site.js";
import { TriedPlace } from "../history/limit-trial.js";
import { describeLimits, KINDS, LimitsForm } from "../setup/limits-form.js";
import { DrawingField } from "./drawing-file.js";

/** @import { Alerts } from "../setup/draft.js" */
/** @import { Area } from "./plan-draft.js" */
/** @import { PlanSetup } from "./plan-setup.js" */

/** @param {{ setup: PlanSetup }} props */
function Scale({ setup: { draft, change, layout, frame, startSketch, dirty, replaceDrawing } }) {
  const { ruler } = draft;
  /** @param {string} length */
  function setLength(length) {
    const width = ruler && (frame.size[0] * Number(length.replace(",", "."))) / distance(ruler[0], ruler[1]);
    change({ length, width: width && Number.isFinite(width) ? width.toFixed(2) : "" }, "length");
  }
  const inUse = layout.cameras.length + draft.areas.length + draft.walls.length > 0;
  return html`
    <${Panel} title="Drawing and scale">
      ${
        layout.drawing &&
        html`<p class="hint">Mark two points that lie far apart, and give the real distance between them.</p>
          <div class="actions"><button type="button" class=${draft.width ? "" : "primary"} onClick=${() => startSketch("ruler")}>Mark a known distance</button></div>`
      }
      <div class="fields">
        ${ruler && html`<${Field} label="That distance, m" inputmode="decimal" value=${draft.length} onChange=${setLength} />`}
        <${Field} label="Width of the whole plan, m" inputmode="decimal" value=${draft.width} onChange=${(/** @type {string} */ width) => change({ width }, "width")} />
      </div>
      ${layout.drawing && inUse && html`<p class="hint">A new scale stretches only the drawing. Cameras, walls and areas keep their metres.</p>`}
      ${!dirty && html`<${DrawingField} label=${layout.drawing ? "Replace the drawing" : "Add a drawing"} onChange=${replaceDrawing} />`}
    <//>`;
}

/** @param {{ setup: PlanSetup }} props */
function Cameras({ setup: { layout } }) {
  const { site } = useSite();
  const placed = layout.cameras.map(({ camera }) => camera);
  const others = site.cameras.map(({ camera }) => camera).filter((camera) => !placed.includes(camera));
  /** @param {string} camera @param {string} text */
  const row = (camera, text) => html`
    <li key=${camera}>
      <span>${camera}</span>
      <a class="button" aria-label="${text} ${camera}" href=${link("place", camera, { plan: layout.plan })}>${text}</a>
    </li>`;
  return html`
    <${Panel} title="Cameras">
      <p class="hint">To place a camera, click the same points in its picture and on the plan. No camera sees the striped floor.</p>
      <ul class="plan-list">${placed.map((camera) => row(camera, "Adjust"))}${others.map((camera) => row(camera, "Place"))}</ul>
    <//>`;
}

/** @param {{ setup: PlanSetup }} props */
function Walls({ setup: { draft, change, startSketch } }) {
  const rows = draft.walls.map(
    (_, index) => html`<li><span>Wall ${index + 1}</span>
      <${IconButton} icon="close" label="Remove wall ${index + 1}" onClick=${() => change({ walls: draft.walls.toSpliced(index, 1) })} /></li>`,
  );
  return html`
    <${Panel} title="Walls">
      <p class="hint">Draw each wall that a footprint passes through. Otherwise that camera is taken to see the room behind it. For a pillar, draw a mask in the camera's own set-up.</p>
      <div class="actions"><button type="button" onClick=${() => startSketch("wall")}>Draw a wall</button></div>
      <ul class="plan-list">${rows}</ul>
    <//>`;
}

/** @param {{ setup: PlanSetup, index: number }} props */
function AreaCard({ setup: { draft, change, layout, selected, select }, index }) {
  const [area, open] = [draft.areas[index], index === selected];
  const found = layout.areas.find((each) => each.area === area.name.trim());
  /** @param {Partial<Area>} part @param {string} [gesture] */
  const edit = (part, gesture) => change({ areas: draft.areas.with(index, { ...area, ...part }) }, gesture);
  const form = html`
    <div class="stack">
      <div class="fields">
        <${Field} label="Area name" maxlength="100" value=${area.name} onChange=${(/** @type {string} */ name) => edit({ name }, `name ${index}`)} />
        <${Choice} label="Kind" options=${KINDS} value=${area.kind ?? "walkway"} onChange=${(/** @type {string} */ kind) => edit({ kind })} />
      </div>
      <${LimitsForm} alerts=${area.alerts} field="areas.${index}" onChange=${(/** @type {Alerts} */ alerts, /** @type {string} */ gesture) => edit({ alerts }, gesture)} />
      <div class="actions end"><button type="button" onClick=${() => change({ areas: draft.areas.toSpliced(index, 1) })}>Remove area</button></div>
    </div>`;
  return html`
    <fieldset class=${classes("zone-card", open && "open")} aria-label=${area.name}>
      <button type="button" class="zone-heading" aria-expanded=${open} onClick=${() => select(open ? -1 : index)}>
        <strong>${area.name}</strong>
        <span>${found && `${found.floor_m2.toFixed(0)} m², ${Math.round(100 * (1 - found.uncovered_m2 / found.floor_m2))}% seen`}</span>
        <small>${describeLimits(area.alerts)}</small>
      </button>
      ${open && html`<${TriedPlace.Provider} value=${area.was && { area: area.was }}>${form}<//>`}
    </fieldset>`;
}

/** @param {{ setup: PlanSetup }} props */
const Areas = ({ setup }) => html`
  <${Panel} title="Areas and limits">
    <div class="actions"><button type="button" onClick=${() => setup.startSketch("area")}>Draw an area</button></div>
    ${setup.draft.areas.map((_, index) => html`<${AreaCard} setup=${setup} index=${index} />`)}
  <//>`;

export const STEPS = { scale: Scale, cameras: Cameras, walls: Walls, areas: Areas };

export const NeedsScale = () => html`<${Note} kind="warning">Give the drawing's scale and save it first.<//>`;
