// Setting a plan up by clicking on it.

import { useRef, useState } from "preact/hooks";
import { Dialog } from "../../components/dialog.js";
import { Loading, Note, Tabs, Title } from "../../components/page.js";
import { useHistory } from "../../editor/history.js";
import { outlineHandles } from "../../editor/outline-handles.js";
import { focusEditor, KeyHelp, PictureEditor } from "../../editor/picture-editor.js";
import { Label, Line, Polygon, topCorner } from "../../editor/shapes.js";
import { get, post, Refusal } from "../../lib/api.js";
import { capitalised } from "../../lib/format.js";
import { useAction, useResource } from "../../lib/hooks.js";
import { html } from "../../lib/html.js";
import { go, link, useLeaveGuard } from "../../lib/router.js";
import { same } from "../../lib/same.js";
import { useSite } from "../../lib/site.js";
import { uploadDrawing } from "./drawing-file.js";
import { Frame } from "./frame.js";
import { canFinish, finished, planDraftOf, planRequestOf } from "./plan-draft.js";
import { CameraMarks, Footprints, Ground, ScaleBar, Walls } from "./plan-layers.js";
import { NeedsScale, STEPS } from "./plan-steps.js";
import { requestOf, SaveRow } from "./saving.js";

/** @import { Handle } from "../../editor/picture-editor.js" */
/** @import { Point, Viewport } from "../../editor/viewport.js" */
/** @import { PlanLayout, StoredPlaces } from "../../lib/api-types.d.ts" */
/** @import { PlanDraft, Sketch } from "./plan-draft.js" */
/** @typedef {{ stored: StoredPlaces, layout: PlanLayout }} Saved */
/**
 * @typedef {object} PlanSetup what the steps and the picture share
 * @property {PlanDraft} draft
 * @property {(part: Partial<PlanDraft>, gesture?: string) => void} change
 * @property {boolean} dirty
 * @property {PlanLayout} layout of the last draft that was valid
 * @property {Frame} frame
 * @property {keyof typeof STEPS} step
 * @property {number} selected the index of the open area
 * @property {(index: number) => void} select
 * @property {(tool: Sketch["tool"]) => void} startSketch
 * @property {(sketch: Sketch) => void} finish
 * @property {(file: File | undefined) => void} replaceDrawing
 */

const TABS = Object.keys(STEPS).map((step) => [step, capitalised(step)]);
const PROMPTS = {
  ruler: "Click both ends of a distance that you know.",
  wall: "Click along the wall, then Finish.",
  area: "Click each corner of the area, then Finish.",
};

/** @param {string} plan @returns {Promise<Saved>} */
async function loadSaved(plan) {
  const [stored, layout] = await Promise.all([get("places"), get("plan", { plan, unscaled_too: true })]);
  return { stored, layout };
}

/** @param {PlanSetup} setup @returns {Handle[]} */
function handlesOf({ draft, change, frame, step, selected, finish }) {
  /** @param {Point[]} points @param {(points: Point[]) => Partial<PlanDraft>} part @returns {Handle[]} */
  const movable = (points, part) =>
    points.map((point, index) => ({
      at: frame.toPicture(point),
      kind: "corner",
      move: (to, gesture) => change(part(points.with(index, frame.toFloor(to))), gesture),
    }));
  const { sketch, walls, areas } = draft;
  if (sketch) {
    const closed = { ...sketch, points: sketch.tool === "wall" ? [...sketch.points, sketch.points[0]] : sketch.points };
    return movable(sketch.points, (points) => ({ sketch: { ...sketch, points } })).map((handle, index) =>
      index === 0 && sketch.points.length > 2 ? { ...handle, click: () => finish(closed) } : handle,
    );
  }
  if (step === "walls")
    return walls.flatMap((wall, index) => movable(wall, (to) => ({ walls: walls.with(index, to) })));
  if (step !== "areas" || !areas[selected]) return [];
  /** @param {Point[]} floor @param {string} [gesture] */
  const reshape = (floor, gesture) => change({ areas: areas.with(selected, { ...areas[selected], floor }) }, gesture);
  return outlineHandles(areas[selected].floor, reshape, frame.toPicture, frame.toFloor);
}

/** @param {PlanSetup} setup @param {Viewport} viewport */
function drawing({ draft, layout, frame, step, selected }, viewport) {
  const place = frame.inBox(viewport);
  const areas = draft.areas.map(
    ({ name, floor }, index) => html`<g class=${step === "areas" && index === selected ? "plain" : "unknown"}>
      <${Polygon} kind="zone" points=${floor.map(place)} /><${Label} at=${topCorner(floor.map(place))} within=${viewport.box}>${name}<//>
    </g>`,
  );
  const line = draft.sketch?.points ?? (step === "scale" && draft.ruler);
  return html`
    <${Ground} layout=${layout} frame=${frame} place=${place} />
    <g class=${step === "cameras" || step === "walls" ? "all-lit" : ""}><${Footprints} cameras=${layout.cameras} place=${place} /></g>
    <${Walls} walls=${draft.walls} place=${place} />
    ${step === "walls" && draft.walls.map((wall, index) => html`<${Label} at=${place(wall[0])} within=${viewport.box}>${index + 1}<//>`)}
    ${areas}
    <${CameraMarks} cameras=${layout.cameras} place=${place} />
    ${line && html`<${Line} kind=${draft.sketch ? "sketch" : "ruler"} points=${line.map(place)} />`}
    ${layout.drawing?.scaled !== false && html`<${ScaleBar} viewport=${viewport} place=${place} />`}`;
}

/** @param {{ setup: PlanSetup, history: { undo?: () => void, redo?: () => void } }} props */
function Canvas({ setup, history }) {
  const { draft, change, frame, finish } = setup;
  const { sketch } = draft;
  /** @param {Point} point */
  function add(point) {
    const longer = sketch && { ...sketch, points: [...sketch.points, frame.toFloor(point)] };
    if (longer?.tool === "ruler" && canFinish(longer)) finish(longer);
    else change({ sketch: longer });
  }
  const handles = handlesOf(setup);
  return html`
    <${PictureEditor} src=${frame.src} aspect=${frame.aspect} history=${history} handles=${handles} onAdd=${sketch && add}
      draw=${(/** @type {Viewport} */ viewport) => drawing(setup, viewport)}>
      ${sketch ? html`<strong>${PROMPTS[sketch.tool]}</strong>` : html`<span class="hint">${handles.length > 0 && "Drag a point to adjust it."}</span>`}
      ${sketch && sketch.tool !== "ruler" && html`<button type="button" class="primary" disabled=${!canFinish(sketch)} onClick=${() => finish(sketch)}>Finish</button>`}
      ${sketch && html`<button type="button" onClick=${() => change({ sketch: undefined })}>Cancel</button>`}
    <//>`;
}

/** @param {{ plan: string, first: Saved, area: string | null }} props */
function Editor({ plan, first, area }) {
  const { refresh } = useSite();
  const [saved, setSaved] = useState(first);
  const history = useHistory(() => planDraftOf(first.stored, plan));
  const draft = history.value;
  const unscaled = saved.layout.drawing?.scaled === false;
  const firstStep = unscaled ? "scale" : area || first.layout.cameras.length ? "areas" : "cameras";
  const [step, setStep] = useState(/** @type {PlanSetup["step"]} */ (firstStep));
  const [selected, select] = useState(draft.areas.findIndex(({ name }) => name === area));
  const [removing, setRemoving] = useState(false);
  const action = useAction();

  const { width, walls, areas } = draft;
  const dirty = !same({ width, walls, areas }, planDraftOf(saved.stored, plan));
  useLeaveGuard(dirty);
  const tryDraft = async () =>
    dirty ? post("places/check", { plan }, planRequestOf(saved.stored, plan, draft)) : saved.layout;
  const check = useResource(tryDraft, [width, walls, areas, saved.stored.revision], { afterMs: 300 });
  const layout = useRef(first.layout);
  layout.current = check.data ?? layout.current;

  /** @param {object} request */
  async function store(request) {
    await post("places", {}, request);
    const now = await loadSaved(plan);
    setSaved(now);
    history.reset(() => planDraftOf(now.stored, plan));
    await refresh();
  }
  async function save() {
    if (draft.sketch) throw new Refusal("Finish or cancel the drawing first.");
    await store(planRequestOf(saved.stored, plan, draft));
  }
  async function remove() {
    if (saved.layout.cameras.length)
      throw new Refusal("Cameras are placed on it. Move them, or remove their calibrations, first.");
    const gone = saved.layout.areas.map((each) => ({ was: each.area }));
    await post("places", {}, requestOf(saved.stored, { [plan]: undefined }, gone));
    await refresh();
    go(link("plans"));
  }

  /** @type {PlanSetup} */
  const setup = {
    ...{ draft, dirty, step, selected, select, layout: layout.current, frame: new Frame(saved.layout) },
    change(part, gesture) {
      action.clear();
      history.change((last) => ({ ...last, ...part }), gesture);
    },
    startSketch(tool) {
      setup.change({ sketch: { tool, points: [] } });
      focusEditor();
    },
    finish(sketch) {
      history.change((last) => finished(last, sketch));
      if (sketch.tool === "area") select(areas.length);
    },
    replaceDrawing: (file) =>
      file &&
      action.run(async () => {
        const settings = { ...saved.stored.settings.plans[plan], image: await uploadDrawing(file) };
        await store(requestOf(saved.stored, { [plan]: settings }, []));
      }),
  };

  /** @param {KeyboardEvent} event */
  function onKeyDown({ key, target }) {
    if (draft.sketch && key === "Escape") setup.change({ sketch: undefined });
    const onPicture = target instanceof Element && target.matches(".stage");
    if (draft.sketch && key === "Enter" && onPicture && canFinish(draft.sketch)) setup.finish(draft.sketch);
  }
  const waits =
    step !== "scale" && (unscaled || (saved.layout.drawing && width !== planDraftOf(saved.stored, plan).width));
  return html`
    <div class="workbench ${setup.frame.classes}" onKeyDown=${onKeyDown}>
      <${Canvas} setup=${setup} history=${history} />
      <div class="stack">
        <${Tabs} label="Step" options=${TABS} value=${step} onChange=${setStep} />
        <${waits ? NeedsScale : STEPS[step]} setup=${setup} />
        ${!unscaled && layout.current.doubts.map((doubt) => html`<${Note} kind="warning">${doubt}<//>`)}
        <${KeyHelp} more=${[["Enter, Esc", "finish or cancel a drawing"]]} />
      </div>
    </div>
    <${SaveRow} refusal=${action.refusal ?? check.refusal} dirty=${dirty} saved=${saved !== first} onSave=${() => action.run(save)}>
      ${step === "scale" && html`<button type="button" onClick=${() => setRemoving(true)}>Remove plan</button>`}
    <//>
    ${removing && html`<${Dialog} title="Remove ${plan}?" confirm="Remove" danger action=${remove} onClose=${() => setRemoving(false)}>Its areas go with it, and their alerts are withdrawn.<//>`}`;
}

/** @param {{ name: string, query: URLSearchParams }} props */
export function PlanSetupPage({ name, query }) {
  const { data, refusal } = useResource(() => loadSaved(name), name);
  return html`
    <${Title} title="Set up ${name}"><a class="button" href=${link("map", name)}>Watch</a><//>
    ${data ? html`<${Editor} plan=${name} first=${data} area=${query.get("area")} />` : html`<${Loading} refusal=${refusal} />`}`;
}
