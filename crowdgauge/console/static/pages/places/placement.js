// Placing a camera on a plan, by clicking the same points in its picture and on the plan.

import { useLayoutEffect } from "preact/hooks";
import { Choice, Field } from "../../components/fields.js";
import { Empty, Loading, Note, Panel, Title } from "../../components/page.js";
import { useHistory } from "../../editor/history.js";
import { KeyHelp, PictureEditor } from "../../editor/picture-editor.js";
import { Label, Line, Polygon } from "../../editor/shapes.js";
import { get, post, Refusal } from "../../lib/api.js";
import { useAction, useResource } from "../../lib/hooks.js";
import { html } from "../../lib/html.js";
import { useLivePicture } from "../../lib/pictures.js";
import { go, link, useLeaveGuard } from "../../lib/router.js";
import { same } from "../../lib/same.js";
import { useSite } from "../../lib/site.js";
import { NoSuchCamera } from "../camera.js";
import { visibleOutline } from "../setup/geometry.js";
import { Frame } from "./frame.js";
import { CameraMarks, Footprints, Ground, ScaleBar, Walls } from "./plan-layers.js";
import { NeedsScale } from "./plan-steps.js";
import { MIN_PAIRS, pairsOf, promptOf, withPoint } from "./point-pairs.js";
import { SaveRow } from "./saving.js";

/** @import { Point, Viewport } from "../../editor/viewport.js" */
/** @import { CalibrationView, CameraView, DrawnSettings, PlanLayout } from "../../lib/api-types.d.ts" */
/** @import { Pair } from "./point-pairs.js" */

const LIKELY_GOOD_PAIRS = 6;

/** The plan's areas, a 1 m grid and person-sized posts. @param {CalibrationView} solved @param {PlanLayout} layout @param {Viewport} viewport */
function overPicture(solved, layout, { toBox }) {
  /** @param {number[][]} points */
  const placed = (points) => /** @type {Point[]} */ (points).map(toBox);
  return html`
    ${solved.grid.map((line) => html`<${Line} kind="grid" points=${placed(line)} />`)}
    ${solved.people.map((line) => html`<${Line} kind="person" points=${placed(line)} />`)}
    ${layout.areas.map(({ outline }) => html`<${Polygon} kind="zone plain" points=${placed(visibleOutline(solved, /** @type {Point[]} */ (outline)))} />`)}`;
}

/** @param {PlanLayout} layout @param {Frame} frame @param {string} camera @param {Viewport} viewport */
function overPlan(layout, frame, camera, viewport) {
  const place = frame.inBox(viewport);
  return html`
    <${Ground} layout=${layout} frame=${frame} place=${place} />
    <${Footprints} cameras=${layout.cameras} lit=${camera} place=${place} />
    <${Walls} walls=${layout.walls} place=${place} />
    <${CameraMarks} cameras=${layout.cameras} place=${place} />
    <${ScaleBar} viewport=${viewport} place=${place} />`;
}

/** @param {{ camera: CameraView, stored: DrawnSettings, layout: PlanLayout }} props */
function Editor({ camera, stored, layout }) {
  const { refresh } = useSite();
  const { plan } = layout;
  const first = { height: stored.settings.calibration?.height ?? "", pairs: pairsOf(stored, plan) };
  const history = useHistory(() => first);
  const { height, pairs } = history.value;
  const picture = useLivePicture(camera.camera, { heat: false });
  const [frame, action, dirty] = [new Frame(layout), useAction(), !same(history.value, first)];
  useLeaveGuard(dirty);
  useLayoutEffect(action.clear, [history.value]);
  /** @param {Partial<typeof first>} part @param {string} [gesture] */
  const change = (part, gesture) => history.change((last) => ({ ...last, ...part }), gesture);

  const size = camera.size ?? stored.settings.calibration?.size ?? [16, 9];
  const points = pairs.flatMap(({ image, floor }) => (image && floor ? [{ image, floor }] : []));
  const placement = { calibration: { plan, size, height, points }, revision: stored.revision };
  const ready = points.length >= MIN_PAIRS && Boolean(height.trim());
  async function tryIt() {
    if (!ready) return undefined;
    const solved = await post("calibration", {}, { calibration: placement.calibration });
    return { solved, layout: await post("placement/check", { camera: camera.camera }, placement) };
  }
  const check = useResource(tryIt, placement, { afterMs: 250 });

  async function save() {
    if (!ready) throw new Refusal(`Mark ${MIN_PAIRS} points or more on both sides, and give the camera's height.`);
    await post("placement", { camera: camera.camera }, placement);
    await refresh();
    go(link("plan", plan));
  }

  /** What the two editors differ in. @param {"image" | "floor"} side @param {(viewport: Viewport) => unknown} beneath */
  function marking(side, beneath) {
    /** @param {Point} point */
    const read = (point) => (side === "floor" ? frame.toFloor(point) : point);
    const marks = pairs.flatMap((pair, index) =>
      pair[side] ? [{ index, at: side === "floor" ? frame.toPicture(pair[side]) : pair[side] }] : [],
    );
    const prompt = promptOf(pairs, side);
    return {
      history,
      handles: marks.map(({ at, index }) => ({
        at,
        kind: "mark",
        move: (/** @type {Point} */ to, /** @type {string} */ gesture) =>
          change({ pairs: pairs.with(index, { ...pairs[index], [side]: read(to) }) }, gesture),
        remove: () => change({ pairs: pairs.toSpliced(index, 1) }),
      })),
      onAdd: (/** @type {Point} */ point) => change({ pairs: withPoint(pairs, side, read(point)) }),
      draw: (/** @type {Viewport} */ viewport) => [
        beneath(viewport),
        marks.map(({ at, index }) => html`<${Label} at=${viewport.toBox(at)} within=${viewport.box}>${index + 1}<//>`),
      ],
      children: prompt
        ? html`<strong>${prompt}</strong>`
        : html`<span class="hint">${side === "image" ? camera.camera : plan}</span>`,
    };
  }
  const shown = check.data?.layout ?? layout;
  const doubts = [
    ...(check.data?.solved.doubts ?? []),
    ...shown.doubts.filter((doubt) => doubt.startsWith(`Camera ${camera.camera}:`)),
  ];
  return html`
    <div class="split even placing">
      <${PictureEditor} src=${picture?.url} aspect=${size[0] / size[1]} ...${marking("image", (viewport) => check.data && overPicture(check.data.solved, shown, viewport))} />
      <div class=${frame.classes}>
        <${PictureEditor} src=${frame.src} aspect=${frame.aspect} ...${marking("floor", (viewport) => overPlan(shown, frame, camera.camera, viewport))} />
      </div>
    </div>
    <${Panel}>
      <div class="placing-form">
        <${Field} label="Camera height, m" inputmode="decimal" value=${height} onChange=${(/** @type {string} */ text) => change({ height: text }, "height")} />
        <p class="hint">
          ${pairs.some((pair) => pair.measured) ? "This camera is calibrated already. Click its first two points on the plan, and the rest follow." : `Mark ${LIKELY_GOOD_PAIRS} or more spots on the floor, near and far, such as the feet of pillars and door frames.`}
          ${" "}Then check that the grid lies flat, and that the camera is where it hangs.
        </p>
        <button type="button" disabled=${!pairs.length} onClick=${() => change({ pairs: [] })}>Start again</button>
      </div>
      ${doubts.map((doubt) => html`<${Note} kind="warning">${doubt}<//>`)}
      <${KeyHelp} />
    <//>
    <${SaveRow} refusal=${action.refusal ?? check.refusal} dirty=${dirty} onSave=${() => action.run(save)} />`;
}

/** @param {{ name: string, query: URLSearchParams }} props */
export function PlacementPage({ name, query }) {
  const { site } = useSite();
  const camera = site.cameras.find((each) => each.camera === name);
  async function load() {
    const stored = await get("settings", { camera: name });
    const plan = query.get("plan") ?? stored.settings.calibration?.plan ?? site.plans[0];
    return { stored, layout: await get("plan", { plan, unscaled_too: true }) };
  }
  const { data, refusal } = useResource(load, [name, query.get("plan")]);
  if (!camera) return html`<${NoSuchCamera} name=${name} />`;
  if (!site.plans.length) return html`<${Empty} title="There is no plan yet"><a href=${link("plans")}>Add one</a><//>`;
  /** @param {string} plan */
  const choose = (plan) => location.assign(link("place", name, { plan }));
  const editor = data?.layout.drawing?.scaled === false ? NeedsScale : Editor;
  return html`
    <${Title} title="Place ${name} on the plan">
      ${data && site.plans.length > 1 && html`<${Choice} bare label="Plan" options=${site.plans.map((plan) => [plan, plan])} value=${data.layout.plan} onChange=${choose} />`}
    <//>
    ${data ? html`<${editor} key=${data.layout.plan} camera=${camera} ...${data} />` : html`<${Loading} refusal=${refusal} />`}`;
}
