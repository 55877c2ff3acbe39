// The picture's orientation, and its masks.

import { Panel } from "../../components/page.js";
import { html } from "../../lib/html.js";
import { turnedTo } from "./draft.js";

/** @import { Setup } from "./setup.js" */

const TURNS = { "Turn left": 270, "Turn over": 180, "Turn right": 90 };

/** @param {{ setup: Setup }} props */
export const OrientationStep = ({ setup: { draft, change } }) => html`
  <${Panel} title="Orientation">
    <p class="hint">People must stand upright in the picture. Everything that is drawn turns with it.</p>
    <div class="actions">
      ${Object.entries(TURNS).map(([text, degrees]) => html`<button type="button" onClick=${() => change(turnedTo(draft, (draft.rotate + degrees) % 360))}>${text}</button>`)}
    </div>
    <p>${draft.rotate ? `The camera's picture is turned ${draft.rotate}° clockwise.` : "The picture is as the camera sends it."}</p>
  <//>`;

/** @param {{ setup: Setup }} props */
export const MasksStep = ({ setup: { draft, change, startSketch } }) => html`
  <${Panel} title="Masks">
    <p class="hint">Cover posters, screens and mirrors, so that the people in them are not counted.</p>
    <div class="actions" data-field="masks">
      <button type="button" onClick=${() => startSketch("mask")}>Draw a mask</button>
      ${draft.masks.map((_, index) => html`<button type="button" onClick=${() => change({ masks: draft.masks.toSpliced(index, 1) })}>Remove mask ${index + 1}</button>`)}
    </div>
  <//>`;
