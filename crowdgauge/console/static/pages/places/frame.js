// Points between a plan, in metres, and the picture that shows it.

import { byAxis } from "../../editor/viewport.js";
import { apiUrl, get } from "../../lib/api.js";
import { useResource } from "../../lib/hooks.js";
import { useSite } from "../../lib/site.js";

/** @import { Point, Viewport } from "../../editor/viewport.js" */
/** @import { PlanLayout } from "../../lib/api-types.d.ts" */

const BLANK = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg'/%3E";

export class Frame {
  /** @param {PlanLayout} layout */
  constructor({ plan, bounds: [left, top, width, height], drawing }) {
    this.corner = [left, top];
    this.size = [width, height];
    this.aspect = width / height;
    this.bare = !drawing;
    this.src = drawing ? apiUrl("plan/drawing", { plan, version: drawing.version }) : BLANK;
    this.classes = drawing?.light ? "plan negative" : "plan";
  }

  /** @param {number[]} metres */
  toPicture = (metres) => byAxis((axis) => (metres[axis] - this.corner[axis]) / this.size[axis]);

  /** @param {Point} point */
  toFloor = (point) => byAxis((axis) => Number((this.corner[axis] + point[axis] * this.size[axis]).toFixed(2)));

  /** From metres to the pixels of a box. @param {Viewport} viewport @returns {(metres: number[]) => Point} */
  inBox = (viewport) => (metres) => viewport.toBox(this.toPicture(metres));
}

/** @param {string} plan @param {boolean} unscaled_too */
export function useLayout(plan, unscaled_too = false) {
  const { site } = useSite();
  return useResource(() => get("plan", { plan, unscaled_too }), [plan, site.config_revision]);
}
