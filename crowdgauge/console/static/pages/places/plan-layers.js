// What is drawn on a plan, in the pixels of its box.

import { useId } from "preact/hooks";
import { html } from "../../lib/html.js";

/** @import { Point, Viewport } from "../../editor/viewport.js" */
/** @import { FloorMap, PlacedCamera, PlanLayout } from "../../lib/api-types.d.ts" */
/** @import { Children } from "../../lib/html.js" */
/** @import { Frame } from "./frame.js" */
/** @typedef {(metres: number[]) => Point} Place */

const ROUND_METRES = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000];
const ARROW_S = 0.9; // an arrow is as long as the way that its people walk in this time

/** @param {number[][][]} outlines @param {Place} place */
export const pathOf = (outlines, place) => outlines.map((outline) => `M${outline.map(place).join(" ")}Z`).join("");

/** @param {Place} place */
const pixelsPerMetre = (place) => place([1, 0])[0] - place([0, 0])[0];

/** @param {Place} place @param {number} pixels */
const roundMetres = (place, pixels) => ROUND_METRES.find((metres) => metres * pixelsPerMetre(place) >= pixels) ?? 1000;

/** @param {number[]} bounds @param {Place} place */
function boxOf([left, top, width, height], place) {
  const [x, y] = place([left, top]);
  return { x, y, width: width * pixelsPerMetre(place), height: height * pixelsPerMetre(place) };
}

/** Stripes wherever its children are white. @param {{ kind: string, children: Children }} props */
function Hatched({ kind, children }) {
  const id = useId();
  return html`
    <g class="hatched ${kind}">
      <pattern id="${id}-stripes" width="9" height="9" patternUnits="userSpaceOnUse" patternTransform="rotate(45)">
        <rect width="9" height="9" /><path d="M4.5 0v9" />
      </pattern>
      <mask id="${id}-where">${children}</mask>
      <rect width="100%" height="100%" fill="url(#${id}-stripes)" mask="url(#${id}-where)" />
    </g>`;
}

/** @param {{ layout: PlanLayout, place: Place }} props */
function Grid({ layout: { bounds }, place }) {
  const step = roundMetres(place, 36);
  const { x, y, width, height } = boxOf(bounds, place);
  /** @param {0 | 1} axis */
  const lines = (axis) =>
    Array.from(
      { length: bounds[axis + 2] / step + 1 },
      (_, index) => (Math.floor(bounds[axis] / step) + index + 1) * step,
    )
      .filter((metres) => metres < bounds[axis] + bounds[axis + 2])
      .map((metres) => place([metres, metres])[axis]);
  const d = [...lines(0).map((at) => `M${at} ${y}v${height}`), ...lines(1).map((at) => `M${x} ${at}h${width}`)];
  return html`<path class="plan-grid" d=${d.join("")} />`;
}

/** The grid of a plan with no drawing, and the floor that no camera sees. @param {{ layout: PlanLayout, frame: Frame, place: Place }} props */
export const Ground = ({ layout, frame, place }) => html`
  ${frame.bare && html`<${Grid} layout=${layout} place=${place} />`}
  ${
    layout.cameras.length > 0 &&
    html`<${Hatched} kind="unseen-floor">
      <rect ...${boxOf(layout.bounds, place)} fill="white" />
      <path d=${pathOf(layout.covered, place)} fill="black" fill-rule="evenodd" />
    <//>`
  }`;

/** With no `floor`, nothing is known, so all that cameras cover is blind. @param {{ layout: PlanLayout, floor?: FloorMap, place: Place }} props */
export function LiveFloor({ layout, floor, place }) {
  if (!floor)
    return html`<${Hatched} kind="blind-floor"><path d=${pathOf(layout.covered, place)} fill="white" fill-rule="evenodd" /><//>`;
  const picture = { ...boxOf(floor.bounds, place), preserveAspectRatio: "none" };
  const arrows = floor.arrows?.map(([x, y, vx, vy]) => {
    const length = Math.hypot(vx, vy) * ARROW_S * pixelsPerMetre(place);
    const head = Math.min(5, length / 2);
    return html`<path class="arrow" d="M${-length / 2} 0h${length}m${-head} ${-head * 0.7}l${head} ${head * 0.7}l${-head} ${head * 0.7}"
      transform="translate(${place([x, y]).join(" ")}) rotate(${(Math.atan2(vy, vx) * 180) / Math.PI})" />`;
  });
  return html`
    <image class="heat" href=${floor.heat} ...${picture} />
    ${arrows}
    <${Hatched} kind="blind-floor"><image href=${floor.blind} ...${picture} /><//>`;
}

/** @param {{ walls: number[][][], place: Place }} props */
export const Walls = ({ walls, place }) =>
  html`<path class="plan-wall" d=${walls.map((wall) => `M${wall.map(place).join(" ")}`).join("")} />`;

/** @param {{ cameras: PlacedCamera[], lit?: string, place: Place }} props */
export const Footprints = ({ cameras, lit, place }) =>
  cameras.map(
    ({ camera, footprint }) =>
      html`<path key=${camera} class=${camera === lit ? "footprint lit" : "footprint"} d=${pathOf(footprint, place)} />`,
  );

/** Seen from above, looking along its heading. @param {{ heading: number }} props */
export const CameraGlyph = ({ heading }) =>
  html`<path class="glyph" d="M-7 -4h9v8h-9zM2 0l5.5 -4v8z" transform="rotate(${heading})" />`;

/** @param {{ cameras: PlacedCamera[], place: Place }} props */
export const CameraMarks = ({ cameras, place }) =>
  cameras.map(
    ({
      camera,
      at,
      heading,
    }) => html`<g key=${camera} class="camera-mark" transform="translate(${place(at).join(" ")})">
      <circle r="12" /><${CameraGlyph} heading=${heading} /><text y="27" text-anchor="middle">${camera}</text>
    </g>`,
  );

/** @param {{ viewport: Viewport, place: Place }} props */
export function ScaleBar({ viewport, place }) {
  const metres = roundMetres(place, 50);
  return html`
    <g class="scale-bar" transform="translate(14 ${viewport.box[1] - 12})">
      <path d="M0 -4v4h${metres * pixelsPerMetre(place)}v-4" /><text x="5" y="-6">${metres} m</text>
    </g>`;
}
