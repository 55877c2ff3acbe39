// What is drawn over a picture, in the pixels of its box.

import { html } from "../lib/html.js";
import { clamp } from "./viewport.js";

/** @import { Point } from "./viewport.js" */

/** @param {{ kind: string, points: Point[] }} props */
export const Polygon = ({ kind, points }) => html`<polygon class=${kind} points=${points.join(" ")} />`;

/** @param {{ kind: string, points: Point[] }} props */
export const Line = ({ kind, points }) => html`<polyline class=${kind} points=${points.join(" ")} />`;

/** Beside a point, but never outside the box. @param {{ at: Point, within: Point, children: string }} props */
export function Label({ at, within, children }) {
  const onRight = at[0] > 0.8 * within[0];
  const [x, y] = [clamp(at[0] + (onRight ? -9 : 9), 6, within[0] - 6), clamp(at[1] - 9, 16, within[1] - 6)];
  return html`<text x=${x} y=${y} text-anchor=${onRight ? "end" : "start"}>${children}</text>`;
}

/** Where an outline's name goes. @param {Point[]} corners */
export const topCorner = (corners) => corners.reduce((a, b) => (b[0] / 4 + b[1] < a[0] / 4 + a[1] ? b : a));
