// Arrows and counting lines, in the pixels of a picture's box.

import { html } from "../lib/html.js";
import { Label, Line } from "./shapes.js";

/** @import { Point } from "./viewport.js" */

const [BARB_PX, FORWARD_PX] = [7, 26];

/** With a dark edge, so that it shows on any floor. @param {{ kind: string, from: Point, way: Point }} props */
export function Arrow({ kind, from: [x, y], way: [dx, dy] }) {
  const length = Math.hypot(dx, dy);
  if (length < BARB_PX) return html`<circle class="${kind} still" cx=${x} cy=${y} r="3.5" />`;
  const [backX, backY] = [(-dx / length) * BARB_PX, (-dy / length) * BARB_PX];
  const [tipX, tipY] = [x + dx, y + dy];
  /** @param {number} side */
  const barb = (side) => `${tipX + backX - side * backY} ${tipY + backY + side * backX}`;
  const path = `M${x} ${y}L${tipX} ${tipY}M${barb(0.6)}L${tipX} ${tipY}L${barb(-0.6)}`;
  return html`<path class="edge" d=${path} /><path class=${kind} d=${path} />`;
}

/** Its arrow points forward: to the right, seen from its first point. @param {{ name: string, ends: Point[], within: Point }} props */
export function CountingLine({ name, ends, within }) {
  const [[x0, y0], [x1, y1]] = ends;
  const scale = FORWARD_PX / (Math.hypot(x1 - x0, y1 - y0) || 1);
  return html`
    <${Line} kind="edge" points=${ends} /><${Line} kind="counting-line" points=${ends} />
    <${Arrow} kind="counting-line" from=${[(x0 + x1) / 2, (y0 + y1) / 2]} way=${[(y0 - y1) * scale, (x1 - x0) * scale]} />
    <${Label} at=${ends[0]} within=${within}>${name}<//>`;
}
