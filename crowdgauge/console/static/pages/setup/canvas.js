// The picture of the set-up page, with the draft drawn over it. Only what the present step edits has handles.

import { CountingLine } from "../../editor/motion-shapes.js";
import { outlineHandles } from "../../editor/outline-handles.js";
import { PictureEditor } from "../../editor/picture-editor.js";
import { Label, Line, Polygon, topCorner } from "../../editor/shapes.js";
import { html } from "../../lib/html.js";
import { useLivePicture } from "../../lib/pictures.js";
import { toFloor, toPicture, visibleOutline } from "./geometry.js";
import { endsInPicture, lineHandles } from "./lines.js";
import { isPolygon, promptOf } from "./sketching.js";

/** @import { Handle } from "../../editor/picture-editor.js" */
/** @import { Point, Viewport } from "../../editor/viewport.js" */
/** @import { Setup } from "./setup.js" */

/** @param {Setup} setup @returns {Handle[]} */
function handlesOf(setup) {
  const { draft, change, step, selected, finish } = setup;
  const { sketch, calibration, masks, zones } = draft;
  if (sketch) {
    return sketch.points.map((at, index) => ({
      at,
      kind: "corner",
      move: (to, gesture) => change({ sketch: { ...sketch, points: sketch.points.with(index, to) } }, gesture),
      click: index === 0 && isPolygon(sketch) && sketch.points.length > 2 ? finish : undefined,
    }));
  }
  if (step === "calibration") {
    return calibration.points.map((point, index) => ({
      at: point.image,
      kind: "mark",
      move: (image, gesture) =>
        change(
          { calibration: { ...calibration, points: calibration.points.with(index, { ...point, image }) } },
          gesture,
        ),
    }));
  }
  if (step === "movement") return lineHandles(setup);
  if (step === "masks") {
    return masks.flatMap((mask, index) =>
      outlineHandles(mask, (corners, gesture) => change({ masks: masks.with(index, corners) }, gesture)),
    );
  }
  if (step !== "zones" || !zones[selected]) return [];
  const { corners, plane } = zones[selected].outline;
  return outlineHandles(
    corners,
    (moved, gesture) =>
      change({ zones: { ...zones, [selected]: { ...zones[selected], outline: { corners: moved, plane } } } }, gesture),
    plane && ((corner) => toPicture(plane, corner)),
    plane && ((point) => toFloor(plane, point)),
  );
}

/** @param {Setup} setup @param {Viewport} viewport */
function drawing({ draft, step, selected, solved, people }, { toBox, box }) {
  /** @param {number[][]} points */
  const placed = (points) => /** @type {Point[]} */ (points).map(toBox);
  const zones = Object.entries(draft.zones).map(([id, { name, outline }]) => {
    const points = placed(outline.plane ? visibleOutline(outline.plane, outline.corners) : outline.corners);
    return (
      points.length > 0 &&
      html`<g class=${step === "zones" && id === selected ? "plain" : "unknown"}>
        <${Polygon} kind="zone" points=${points} /><${Label} at=${topCorner(points)} within=${box}>${name}<//>
      </g>`
    );
  });
  const masks = draft.masks.map(placed).map(
    (points, index) => html`<${Polygon} kind="mask" points=${points} />
      ${step === "masks" && html`<${Label} at=${topCorner(points)} within=${box}>${index + 1}<//>`}`,
  );
  const lines = Object.values(draft.lines).map(({ name, outline }) => {
    const ends = endsInPicture(outline).filter((end) => end !== undefined);
    return ends.length === 2 && html`<${CountingLine} name=${name} ends=${placed(ends)} within=${box} />`;
  });
  const marks = placed(draft.calibration.points.map((point) => point.image));
  const calibration = html`
    ${solved?.grid.map((line) => html`<${Line} kind="grid" points=${placed(line)} />`)}
    ${solved?.people.map((line) => html`<${Line} kind="person" points=${placed(line)} />`)}
    ${draft.calibration.sides && html`<${Polygon} kind="rectangle" points=${marks} />`}
    ${marks.map((at, index) => html`<${Label} at=${at} within=${box}>${index + 1}<//>`)}
    ${people.map((line) => html`<${Line} kind="sketch" points=${placed(line)} />`)}`;
  return [
    step === "calibration" && calibration,
    masks,
    zones,
    lines,
    draft.sketch && html`<${Line} kind="sketch" points=${placed(draft.sketch.points)} />`,
  ];
}

/** @param {{ setup: Setup, history: { undo?: () => void, redo?: () => void } }} props */
export function Canvas({ setup, history }) {
  const { camera, draft, change, addPoint, finish, size, turn } = setup;
  const { sketch } = draft;
  const picture = useLivePicture(camera.camera, { heat: false, paused: sketch?.tool === "person" });
  const handles = handlesOf(setup);
  const idle = camera.reason ? `Not measured: ${camera.detail}.` : handles.length > 0 && "Drag a point to adjust it.";
  return html`
    <${PictureEditor} src=${picture?.url} aspect=${size[0] / size[1]} turn=${turn} history=${history} handles=${handles}
      onAdd=${sketch && addPoint} draw=${(/** @type {Viewport} */ viewport) => drawing(setup, viewport)}>
      ${sketch ? html`<strong>${promptOf(sketch)}</strong>` : html`<span class="hint">${idle}</span>`}
      ${sketch && isPolygon(sketch) && html`<button type="button" class="primary" disabled=${sketch.points.length < 3} onClick=${finish}>Finish</button>`}
      ${sketch && html`<button type="button" onClick=${() => change({ sketch: undefined })}>Cancel</button>`}
    <//>`;
}
