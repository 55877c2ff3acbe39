// The calibration's figures, what is doubtful about them, and a check against people's heights.

import { Field, Input } from "../../components/fields.js";
import { IconButton } from "../../components/icons.js";
import { Note, Panel } from "../../components/page.js";
import { byAxis } from "../../editor/viewport.js";
import { html } from "../../lib/html.js";
import { link } from "../../lib/router.js";
import { useSite } from "../../lib/site.js";
import { calibrationTo } from "./draft.js";
import { personHeight } from "./geometry.js";

/** @import { Calibration } from "./draft.js" */
/** @import { Setup } from "./setup.js" */

const ADULT_M = [1.5, 1.95];
const FOOT_M = 0.3048;
const SHAPE_TOLERANCE = 0.03;

/** @param {{ setup: Setup }} props */
function PeopleCheck({ setup: { solved, people, startSketch, forgetPeople } }) {
  if (!solved) return null;
  const heights = people.map(([head, feet]) => personHeight(solved, head, feet) ?? Number.NaN);
  const mean = heights.reduce((sum, height) => sum + height, 0) / heights.length;
  /** @param {number} metres */
  const adult = (metres) => metres >= ADULT_M[0] && metres <= ADULT_M[1];
  const wrong = adult(mean * FOOT_M)
    ? "That fits feet: give every length in metres."
    : "Adults are about 1.7 m tall, so check the sides and the height.";
  const listed = heights.map((height) => (Number.isNaN(height) ? "above the horizon" : `${height.toFixed(2)} m`));
  return html`
    <${Panel} title="Check it with people">
      <p class="hint">Click the head and the feet of three or four people, near and far. The picture holds still while you do.</p>
      ${heights.length > 0 && html`<${Note} kind=${adult(mean) ? "ok" : "warning"}>They measure ${listed.join(", ")}. ${adult(mean) ? "That is right for adults." : wrong}<//>`}
      <div class="actions">
        <button type="button" onClick=${() => startSketch("person")}>Measure a person</button>
        ${heights.length > 0 && html`<button type="button" onClick=${forgetPeople}>Start again</button>`}
      </div>
    <//>`;
}

/** @param {{ calibration: Calibration, edit: (part: Partial<Calibration>, gesture?: string) => void }} props */
function Positions({ calibration: { points }, edit }) {
  return points.map((point, index) => {
    /** @param {0 | 1} axis */
    const coordinate = (axis) => {
      const label = `Point ${index + 1}, ${"xy"[axis]} in metres`;
      /** @param {string} text */
      const set = (text) =>
        edit(
          { points: points.with(index, { ...point, floor: axis ? [point.floor[0], text] : [text, point.floor[1]] }) },
          label,
        );
      return html`<${Input} aria-label=${label} placeholder="${"xy"[axis]}, m" value=${point.floor[axis]} onChange=${set} />`;
    };
    return html`
      <div class="position">
        <span>${index + 1}</span>${coordinate(0)}${coordinate(1)}
        <${IconButton} icon="close" label="Remove point ${index + 1}" disabled=${points.length <= 4} onClick=${() => edit({ points: points.toSpliced(index, 1) })} />
      </div>`;
  });
}

/** @param {{ setup: Setup }} props */
export function CalibrationStep({ setup }) {
  const { camera, draft, change, startSketch, solved, size } = setup;
  const { site } = useSite();
  const { calibration } = draft;
  const { sides, points } = calibration;
  /** @param {Partial<Calibration>} part @param {string} [gesture] */
  const edit = (part, gesture) => change({ calibration: { ...calibration, ...part } }, gesture);
  /** @param {string} label @param {string} value @param {(text: string) => Partial<Calibration>} part */
  const length = (label, value, part) =>
    html`<${Field} label=${label} inputmode="decimal" value=${value} onChange=${(/** @type {string} */ text) => edit(part(text), label)} />`;
  const first = calibrationTo(calibration)?.points[0].floor ?? [];
  const stretch = Math.abs(Math.log(((size[0] / size[1]) * calibration.size[1]) / calibration.size[0]));

  return html`
    <${Panel} title="Calibration">
      <p class="hint">For people per m², mark a large rectangle on the floor whose sides you know.</p>
      ${
        site.plans.length > 0 &&
        html`<${Note}>
          ${calibration.plan ? `It is on the plan ${calibration.plan}; a new rectangle would take it off.` : "Areas count its people only once it is on a plan."}
          ${" "}<a href=${link("place", camera.camera)}>Place it on a plan</a>
        <//>`
      }
      <div class="fields" data-field="calibration">
        ${sides && length("Near side, m", sides[0], (text) => ({ sides: [text, sides[1]] }))}
        ${sides && length("Depth, m", sides[1], (text) => ({ sides: [sides[0], text] }))}
        ${length("Camera height, m", calibration.height, (height) => ({ height }))}
      </div>
      ${!sides && html`<${Positions} calibration=${calibration} edit=${edit} />`}
      <div class="actions">
        <button type="button" class=${points.length ? "" : "primary"} disabled=${!camera.size} onClick=${() => startSketch("rectangle")}>Mark the rectangle</button>
        ${!sides && html`<button type="button" onClick=${() => startSketch("mark")}>Add a point</button>`}
        ${sides && points.length > 0 && html`<button type="button" onClick=${() => edit({ ...calibrationTo(calibration), sides: undefined })}>Type each point</button>`}
        ${points.length > 0 && html`<button type="button" onClick=${() => edit({ points: [], sides: ["", ""], height: "" })}>Remove calibration</button>`}
      </div>
      ${
        camera.size &&
        points.length > 0 &&
        stretch > SHAPE_TOLERANCE &&
        html`<${Note} kind="warning">
          It was marked on a picture of another shape, so it is not in use. If the points still lie where they should:
          <button type="button" onClick=${() => edit({ size })}>Use it for this picture</button>
        <//>`
      }
      ${solved?.doubts.map((doubt) => html`<${Note} kind="warning">${doubt}<//>`)}
      ${
        solved &&
        html`<p>
          These lengths put the camera ${Math.hypot(...byAxis((axis) => solved.camera_xy[axis] - Number(first[axis]))).toFixed(1)} m
          along the floor from point 1, with a view ${solved.view_degrees.toFixed(0)}° wide. If that is far off, so is a length.
        </p>
        <p class="hint">
          Grid squares are 1 m, and the posts are as tall as a person. Beyond ${Math.round(solved.too_flat_beyond)} m from the
          camera, the view is too flat to tell 3 people per m² from 5, so a dense crowd there may alert early.
        </p>`
      }
    <//>
    <${PeopleCheck} setup=${setup} />`;
}
