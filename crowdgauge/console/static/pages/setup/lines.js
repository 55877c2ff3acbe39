// Counting lines in a draft. Each has an outline of two corners, so it follows the calibration as a zone does.

import { pointOf } from "../../editor/viewport.js";
import { Refusal } from "../../lib/api.js";
import { freeName } from "../../lib/format.js";
import { toFloor, toPicture } from "./geometry.js";

/** @import { Handle } from "../../editor/picture-editor.js" */
/** @import { Point } from "../../editor/viewport.js" */
/** @import { Draft, Outline } from "./draft.js" */
/** @import { Plane } from "./geometry.js" */
/** @import { Setup } from "./setup.js" */
/** @typedef {{ name: string, outline: Outline }} CountingLine */

/** @param {Record<string, any> | undefined} stored @param {Plane | undefined} plane @returns {Draft["lines"]} */
export function linesFrom(stored, plane) {
  const lines = Object.entries(stored ?? {}).map(([name, { floor, picture }]) => {
    const corners = (floor ?? picture).map(pointOf);
    return [`saved:${name}`, { name, outline: floor ? { corners, plane } : { corners } }];
  });
  return Object.fromEntries(lines);
}

/** @param {Draft["lines"]} lines @param {(name: string, outline: Outline) => { floor?: unknown, polygon?: unknown }} placed */
export function linesTo(lines, placed) {
  const settings = new Map();
  for (const { name: typed, outline } of Object.values(lines)) {
    const name = typed.trim();
    if (!name) throw new Refusal("Give the line a name.", 400, "lines.");
    if (settings.has(name)) throw new Refusal(`Two lines are named "${name}".`, 400, `lines.${name}`);
    const { floor, polygon } = placed(name, outline);
    settings.set(name, floor ? { floor } : { picture: polygon });
  }
  return Object.fromEntries(settings);
}

/** @param {Draft} draft @param {Outline} outline @returns {Draft} */
export function withLine(draft, outline) {
  const name = freeName("line", Object.values(draft.lines));
  return { ...draft, lines: { ...draft.lines, [`new:${performance.now()}`]: { name, outline } } };
}

/** An end that lies behind the lens has no place. @param {Outline} outline */
export const endsInPicture = ({ corners, plane }) => corners.map((end) => (plane ? toPicture(plane, end) : end));

/** @param {Setup} setup @param {string} id @param {Point[]} corners @param {string} [gesture] */
export function setEnds({ draft: { lines }, change }, id, corners, gesture) {
  change({ lines: { ...lines, [id]: { ...lines[id], outline: { ...lines[id].outline, corners } } } }, gesture);
}

/** @param {Setup} setup @returns {Handle[]} */
export const lineHandles = (setup) =>
  Object.entries(setup.draft.lines).flatMap(([id, { outline }]) =>
    endsInPicture(outline).flatMap((at, index) => {
      const { corners, plane } = outline;
      /** @type {Handle["move"]} */
      const move = (to, gesture) =>
        setEnds(setup, id, corners.with(index, (plane ? toFloor(plane, to) : to) ?? corners[index]), gesture);
      return at ? [{ at, kind: "corner", move }] : [];
    }),
  );
