// Points between the floor, in metres, and the picture.

/** @import { Point } from "../../editor/viewport.js" */
/** @typedef {number[][]} Matrix */
/** @typedef {{ floor_to_picture: Matrix, picture_to_floor: Matrix }} Plane */

const NEAREST_DEPTH = 0.02;

/** @param {Matrix} matrix @param {number[]} vector */
const times = (matrix, [x, y, w = 1]) => matrix.map(([a, b, c]) => a * x + b * y + c * w);

/** Nothing, for what lies behind the lens or above the horizon. @param {number[]} vector @returns {Point | undefined} */
const flat = ([x, y, w]) => (w > 0 ? [x / w, y / w] : undefined);

/** @param {Point | undefined} point @returns {Point | undefined} */
const toCentimetres = (point) => point && [Number(point[0].toFixed(2)), Number(point[1].toFixed(2))];

/** @param {Plane} plane @param {Point} point */
export const toPicture = (plane, point) => flat(times(plane.floor_to_picture, point));

/** @param {Plane} plane @param {Point} point */
export const toFloor = (plane, point) => toCentimetres(flat(times(plane.picture_to_floor, point)));

/** The point of `to` that lies at the same place in the picture. @param {Plane} from @param {Plane} to @param {Point} point */
export const carried = (from, to, point) =>
  toCentimetres(flat(times(to.picture_to_floor, times(from.floor_to_picture, point))));

/** A floor outline in the picture, cut off where it passes behind the lens. @param {Plane} plane @param {Point[]} corners */
export function visibleOutline(plane, corners) {
  const seen = corners.map((corner) => times(plane.floor_to_picture, corner));
  return seen.flatMap((here, index) => {
    const next = seen[(index + 1) % seen.length];
    const share = (NEAREST_DEPTH - here[2]) / (next[2] - here[2]);
    const cut = share > 0 && share < 1 ? [here.map((value, axis) => value + share * (next[axis] - value))] : [];
    return [...(here[2] >= NEAREST_DEPTH ? [here] : []), ...cut].map((vector) => /** @type {Point} */ (flat(vector)));
  });
}

/** After a quarter turn of the picture, clockwise. @param {Point} point @returns {Point} */
export const turnedPoint = ([x, y]) => [Number((1 - y).toFixed(6)), x];

/** @param {Plane} plane @returns {Plane} */
export function turnedPlane({ floor_to_picture: [x, y, w], picture_to_floor }) {
  return {
    floor_to_picture: [w.map((value, index) => value - y[index]), x, w],
    picture_to_floor: picture_to_floor.map(([a, b, c]) => [-b, a, b + c]),
  };
}

/**
 * By similar triangles: the ray through the head meets the floor further from the camera than the feet are.
 * @param {import("../../lib/api-types.d.ts").CalibrationView} solved @param {Point} head @param {Point} feet
 */
export function personHeight({ picture_to_floor, camera_xy: [x, y], height }, head, feet) {
  const [far, near] = [head, feet].map((point) => flat(times(picture_to_floor, point)));
  if (!far || !near) return undefined;
  return height * (1 - Math.hypot(near[0] - x, near[1] - y) / Math.hypot(far[0] - x, far[1] - y));
}
