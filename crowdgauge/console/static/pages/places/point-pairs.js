// The points by which a camera is placed: each is marked once in its picture, and once on the plan.

import { pointOf } from "../../editor/viewport.js";

/** @import { Point } from "../../editor/viewport.js" */
/** @import { DrawnSettings } from "../../lib/api-types.d.ts" */
/** @typedef {{ image?: Point, floor?: Point, measured?: Point }} Pair `measured` is from a calibration on no plan */

export const [MIN_PAIRS, MAX_PAIRS] = [4, 20];

/** @param {number[][]} matrix */
const determinant = ([[a, b, c], [d, e, f], [g, h, i]]) =>
  a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g);

/** A calibration from elsewhere keeps its points in the picture. @param {DrawnSettings} stored @param {string} plan @returns {Pair[]} */
export function pairsOf({ settings: { calibration }, solved }, plan) {
  const mirror = solved && determinant(solved.floor_to_picture) < 0 ? -1 : 1; // on a plan, y runs downward
  return (calibration?.points ?? []).map((/** @type {{ image: string[], floor: string[] }} */ point) => {
    const [image, [x, y]] = [pointOf(point.image), pointOf(point.floor)];
    return calibration?.plan === plan ? { image, floor: [x, y] } : { image, measured: [x, mirror * y] };
  });
}

/** Two points on the plan say how a measured calibration is moved and turned. Its distances stay as they are. @param {Pair[]} pairs */
function laidOut(pairs) {
  const known = pairs.flatMap(({ floor, measured }) => (floor && measured ? [[measured, floor]] : []));
  if (known.length !== 2) return pairs;
  const [from, to] = [0, 1].map((side) => {
    const [[x0, y0], [x1, y1]] = known.map((points) => points[side]);
    return { x: (x0 + x1) / 2, y: (y0 + y1) / 2, angle: Math.atan2(y1 - y0, x1 - x0) };
  });
  const [cos, sin] = [Math.cos(to.angle - from.angle), Math.sin(to.angle - from.angle)];
  return pairs.map(({ measured, ...pair }) => {
    if (!measured) return pair;
    const [x, y] = [measured[0] - from.x, measured[1] - from.y];
    return { ...pair, floor: pointOf([to.x + cos * x - sin * y, to.y + sin * x + cos * y].map((m) => m.toFixed(2))) };
  });
}

/** The point goes to the first pair that lacks one on that side. @param {Pair[]} pairs @param {"image" | "floor"} side @param {Point} point */
export function withPoint(pairs, side, point) {
  const index = pairs.findIndex((pair) => !pair[side]);
  if (index >= 0) return laidOut(pairs.with(index, { ...pairs[index], [side]: point }));
  return pairs.length < MAX_PAIRS ? [...pairs, { [side]: point }] : pairs;
}

/** What to click next, on one side. @param {Pair[]} pairs @param {"image" | "floor"} side */
export function promptOf(pairs, side) {
  const [lacking, unfinished] = [
    pairs.findIndex((pair) => !pair[side]),
    pairs.some((pair) => !pair.image || !pair.floor),
  ];
  if (lacking >= 0) return `Click point ${lacking + 1} ${side === "image" ? "in the picture" : "on the plan"}.`;
  if (side === "floor" || unfinished) return undefined;
  return pairs.length < MIN_PAIRS ? "Click a spot on the floor that you can also find on the plan." : undefined;
}
