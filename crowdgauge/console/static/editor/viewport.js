// Where a zoomed and panned picture lies in its box. Picture coordinates run from 0 to 1; the box's are pixels.

/** @typedef {[number, number]} Point */
/** @typedef {{ zoom: number, centre: Point }} View the picture's point that is in the middle of the box */

const MAX_ZOOM = 16;

/** @type {View} */
export const WHOLE = { zoom: 1, centre: [0.5, 0.5] };

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** @param {(axis: 0 | 1) => number} coordinate @returns {Point} */
export const byAxis = (coordinate) => [coordinate(0), coordinate(1)];

/** From the texts of a config. @param {string[]} pair @returns {Point} */
export const pointOf = ([x, y]) => [Number(x), Number(y)];

/** @param {Point} a @param {Point} b */
export const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** @param {Point} point */
export const inPicture = (point) => byAxis((axis) => Number(clamp(point[axis], 0, 1).toFixed(4)));

export class Viewport {
  /** @param {Point} box @param {number} aspect the picture's width over its height @param {View} view */
  constructor(box, aspect, view) {
    const width = Math.max(1, Math.min(box[0], box[1] * aspect)) * view.zoom;
    this.box = box;
    this.zoom = view.zoom;
    /** @type {Point} */
    this.size = [width, width / aspect];
    this.centre = byAxis((axis) => {
      const half = Math.min(0.5, box[axis] / this.size[axis] / 2);
      return clamp(view.centre[axis], half, 1 - half);
    });
  }

  /** @param {Point} point */
  toBox = (point) => byAxis((axis) => (point[axis] - this.centre[axis]) * this.size[axis] + this.box[axis] / 2);

  /** @param {Point} pixel */
  toPicture = (pixel) => byAxis((axis) => (pixel[axis] - this.box[axis] / 2) / this.size[axis] + this.centre[axis]);

  /** @param {Point} pixels @returns {View} */
  panned(pixels) {
    return { zoom: this.zoom, centre: byAxis((axis) => this.centre[axis] - pixels[axis] / this.size[axis]) };
  }

  /** The picture's point `about` stays where it is. @param {number} factor @param {Point} about @returns {View} */
  zoomed(factor, about = this.centre) {
    const zoom = clamp(this.zoom * factor, 1, MAX_ZOOM);
    return { zoom, centre: byAxis((axis) => about[axis] - ((about[axis] - this.centre[axis]) * this.zoom) / zoom) };
  }

  /** Panned as little as it takes to show the point. @param {Point} point */
  showing(point) {
    const at = this.toBox(point);
    return this.panned(byAxis((axis) => clamp(at[axis], 0.1 * this.box[axis], 0.9 * this.box[axis]) - at[axis]));
  }
}
