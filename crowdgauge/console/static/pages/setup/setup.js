// Setting a camera up by clicking on its picture: orientation, calibration, zones, limits and masks.

import { useLayoutEffect, useState } from "preact/hooks";
import { Loading, Tabs, Title } from "../../components/page.js";
import { focusEditor, KeyHelp } from "../../editor/picture-editor.js";
import { get } from "../../lib/api.js";
import { capitalised } from "../../lib/format.js";
import { useResource } from "../../lib/hooks.js";
import { html } from "../../lib/html.js";
import { link } from "../../lib/router.js";
import { useSite } from "../../lib/site.js";
import { WHOLE_PICTURE } from "../../lib/zones.js";
import { NoSuchCamera } from "../camera.js";
import { CalibrationStep } from "./calibration-step.js";
import { Canvas } from "./canvas.js";
import { MovementStep } from "./movement-step.js";
import { MasksStep, OrientationStep } from "./picture-steps.js";
import { SaveBar } from "./save-bar.js";
import { useDraft } from "./saving.js";
import { finished, isComplete, isPolygon } from "./sketching.js";
import { ZonesStep } from "./zones-step.js";

/** @import { CalibrationView, CameraView, CheckedSettings, DrawnSettings } from "../../lib/api-types.d.ts" */
/** @import { Point } from "../../editor/viewport.js" */
/** @import { Draft, Sketch } from "./draft.js" */
/**
 * @typedef {object} Setup what the steps and the picture share
 * @property {CameraView} camera
 * @property {Draft} draft
 * @property {(part: Partial<Draft>, gesture?: string) => void} change
 * @property {keyof typeof STEPS} step
 * @property {string} selected the id of the open zone
 * @property {(id: string) => void} select
 * @property {CalibrationView} [solved]
 * @property {CheckedSettings} [checked]
 * @property {Point} size of the picture, as the draft turns it
 * @property {number} turn from the picture as it comes to the draft's
 * @property {Point[][]} people the head and feet of each that was measured
 * @property {() => void} forgetPeople
 * @property {(tool: Sketch["tool"]) => void} startSketch
 * @property {(point: Point) => void} addPoint
 * @property {() => void} finish
 */

const STEPS = {
  orientation: OrientationStep,
  calibration: CalibrationStep,
  zones: ZonesStep,
  movement: MovementStep,
  masks: MasksStep,
};
const TABS = Object.keys(STEPS).map((step) => [step, capitalised(step)]);

/** Gives the keyboard to the field that is named, or to the nearest. @param {string} field */
function focusField(field) {
  const named = [...document.querySelectorAll("[data-field]")].filter((each) => each instanceof HTMLElement);
  const found =
    named.find((each) => `${each.dataset.field}.`.startsWith(`${field}.`)) ??
    named.findLast((each) => field.startsWith(`${each.dataset.field}.`));
  const input = found?.querySelector("input") ?? found;
  input?.scrollIntoView({ block: "center" });
  input?.focus();
}

/** @param {{ camera: CameraView, stored: DrawnSettings }} props */
function Editor({ camera, stored }) {
  const editing = useDraft(camera.camera, stored);
  const { history, action } = editing;
  const [draft, solved] = [history.value, editing.solution.data];
  const [step, setStep] = useState(
    /** @type {Setup["step"]} */ (
      camera.reason === "rotated" ? "orientation" : stored.settings.zones ? "zones" : "calibration"
    ),
  );
  const [selected, select] = useState(Object.keys(draft.zones)[0] ?? WHOLE_PICTURE);
  const [people, setPeople] = useState(/** @type {Point[][]} */ ([]));
  const [shown, setShown] = useState({ field: "" });
  useLayoutEffect(() => void (shown.field && focusField(shown.field)), [shown]);
  useLayoutEffect(() => setPeople([]), [draft.rotate]);
  useLayoutEffect(action.clear, [draft]);

  const turn = (draft.rotate - (camera.rotate ?? 0) + 360) % 360;
  const [width, height] = camera.size ?? draft.calibration.size;
  /** @type {Point} */
  const size = camera.size && turn % 180 ? [height, width] : [width, height];
  /** @type {Setup["change"]} */
  const change = (part, gesture) => history.change((last) => ({ ...last, ...part }), gesture);

  /** @param {string} field @param {Draft["zones"]} zones */
  function show(field, zones = draft.zones) {
    const [section] = field.split(".");
    setStep(section === "calibration" || section === "masks" ? section : section === "lines" ? "movement" : "zones");
    select(
      Object.keys(zones).findLast((id) => `${field}.`.startsWith(`zones.${zones[id].name.trim()}.`)) ?? WHOLE_PICTURE,
    );
    setShown({ field });
  }

  /** @param {Sketch} sketch */
  const finish = (sketch) =>
    action.run(async () => {
      const next = finished(draft, sketch, size, solved);
      history.change(() => next);
      if (sketch.tool === "person") setPeople([...people, sketch.points]);
      const added = Object.keys(next.zones).find((id) => !(id in draft.zones));
      if (added) show(`zones.${next.zones[added].name}`, next.zones);
    });

  /** @param {KeyboardEvent} event */
  function onKeyDown({ key, target }) {
    const { sketch } = draft;
    if (sketch && key === "Escape") change({ sketch: undefined });
    const onPicture = target instanceof Element && target.matches(".stage");
    if (sketch && key === "Enter" && onPicture && isPolygon(sketch) && sketch.points.length > 2) finish(sketch);
  }

  /** @type {Setup} */
  const setup = {
    ...{ camera, draft, change, step, selected, select, solved, size, turn, people, checked: editing.check.data },
    forgetPeople: () => setPeople([]),
    finish: () => draft.sketch && finish(draft.sketch),
    startSketch(tool) {
      change({ sketch: { tool, points: [] } });
      focusEditor();
    },
    addPoint(point) {
      const sketch = draft.sketch && { ...draft.sketch, points: [...draft.sketch.points, point] };
      if (sketch && isComplete(sketch)) finish(sketch);
      else change({ sketch });
    },
  };
  return html`
    <div class="workbench" onKeyDown=${onKeyDown}>
      <${Canvas} setup=${setup} history=${history} />
      <div class="stack">
        <${Tabs} label="Step" options=${TABS} value=${step} onChange=${setStep} />
        <${STEPS[step]} setup=${setup} />
        <${KeyHelp} more=${[["Enter, Esc", "finish or cancel a drawing"]]} />
      </div>
    </div>
    <${SaveBar} editing=${editing} onShow=${show} />`;
}

/** @param {{ name: string }} props */
export function SetupPage({ name }) {
  const camera = useSite().site.cameras.find((each) => each.camera === name);
  const { data, refusal } = useResource(() => get("settings", { camera: name }), name);
  if (!camera && !data) return html`<${NoSuchCamera} name=${name} />`;
  const gone = { camera: name, reason: "removed", detail: "this camera has been renamed or removed", zones: [] };
  return html`
    <${Title} title="Set up ${name}">
      <a class="button" href=${link("connection", name)}>Name and connection</a>
      <a class="button" href=${link("camera", name)}>Watch</a>
    <//>
    ${data ? html`<${Editor} camera=${camera ?? gone} stored=${data} />` : html`<${Loading} refusal=${refusal} />`}`;
}
