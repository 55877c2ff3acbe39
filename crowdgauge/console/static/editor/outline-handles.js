// The handles by which a polygon is edited: one on each corner, and one on each side that makes a new corner.

import { byAxis } from "./viewport.js";

/** @import { Handle } from "./picture-editor.js" */
/** @import { Point } from "./viewport.js" */

/**
 * The corners may be in another plane than the picture's, such as the floor's.
 * @param {Point[]} corners
 * @param {(corners: Point[], gesture?: string) => void} change
 * @param {(corner: Point) => Point | undefined} toPicture
 * @param {(point: Point) => Point | undefined} fromPicture
 * @returns {Handle[]}
 */
export function outlineHandles(corners, change, toPicture = (same) => same, fromPicture = (same) => same) {
  /** @param {Point} corner @param {number} index @param {boolean} isNew @returns {Handle[]} */
  function handle(corner, index, isNew) {
    const at = toPicture(corner);
    /** @param {Point} point @param {string} gesture */
    const move = (point, gesture) =>
      change(corners.toSpliced(index, isNew ? 0 : 1, fromPicture(point) ?? corner), gesture);
    const remove = isNew || corners.length <= 3 ? undefined : () => change(corners.toSpliced(index, 1));
    return at ? [{ at, kind: isNew ? "side" : "corner", move, remove }] : [];
  }
  return corners.flatMap((corner, index) => {
    const next = corners[(index + 1) % corners.length];
    const middle = byAxis((axis) => (corner[axis] + next[axis]) / 2);
    return [...handle(corner, index, false), ...handle(middle, index + 1, true)];
  });
}
