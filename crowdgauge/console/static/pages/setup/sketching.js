// The drawing tools: what each asks for, and what it makes of the clicked points.

import { Refusal } from "../../lib/api.js";
import { freeName } from "../../lib/format.js";
import { alertsFrom } from "./draft.js";
import { toFloor } from "./geometry.js";
import { withLine } from "./lines.js";

/** @import { Point } from "../../editor/viewport.js" */
/** @import { Draft, Outline, Sketch } from "./draft.js" */
/** @import { Plane } from "./geometry.js" */

const CORNERS = ["near left", "near right", "far right", "far left"];

/** The prompt for each click of a tool. One with no list takes any number. @type {Record<Sketch["tool"], string[] | string>} */
const PROMPTS = {
  rectangle: CORNERS.map(
    (corner, index) => `Click the rectangle's ${corner} corner, on the floor (${index + 1} of 4).`,
  ),
  mark: ["Click a point on the floor whose position you know."],
  person: ["Click the top of a standing adult's head.", "Click the floor between that person's feet."],
  floor: "Click around the floor on which people stand.",
  polygon: "Click around the heads to count.",
  mask: "Click around what to leave out.",
  "floor-line": ["Click the floor at one end of the line.", "Click the floor at its other end."],
  "picture-line": ["Click one end of the line that heads cross.", "Click its other end."],
};

/** @param {Sketch} sketch */
export const isPolygon = ({ tool }) => typeof PROMPTS[tool] === "string";

/** @param {Sketch} sketch */
export const promptOf = (sketch) =>
  isPolygon(sketch) ? PROMPTS[sketch.tool] : PROMPTS[sketch.tool][sketch.points.length];

/** @param {Sketch} sketch */
export const isComplete = (sketch) => !promptOf(sketch);

/** @param {Draft} draft @param {Outline} outline @returns {Draft} */
function withZone(draft, outline) {
  const zone = { name: freeName("zone", Object.values(draft.zones)), outline, alerts: alertsFrom({}) };
  return { ...draft, zones: { ...draft.zones, [`new:${performance.now()}`]: zone } };
}

/** @param {Draft} draft @param {Sketch} sketch @param {Point} size of the picture @param {Plane} [plane] @returns {Draft} */
export function finished({ sketch: _, ...draft }, { tool, points }, size, plane) {
  const { calibration } = draft;
  /** @type {import("./draft.js").Mark[]} */
  const marks = points.map((image) => ({ image, floor: ["", ""] }));
  switch (tool) {
    case "rectangle":
      return {
        ...draft,
        calibration: { ...calibration, plan: undefined, size, points: marks, sides: calibration.sides ?? ["", ""] },
      };
    case "mark":
      return { ...draft, calibration: { ...calibration, points: [...calibration.points, ...marks] } };
    case "mask":
      return { ...draft, masks: [...draft.masks, points] };
    case "polygon":
      return withZone(draft, { corners: points });
    case "picture-line":
      return withLine(draft, { corners: points });
    case "floor-line":
    case "floor": {
      const corners = points.map((point) => plane && toFloor(plane, point)).filter((corner) => corner !== undefined);
      if (corners.length < points.length) throw new Refusal("A corner lies above the horizon. Move it onto the floor.");
      return (tool === "floor" ? withZone : withLine)(draft, { corners, plane });
    }
    default:
      return draft;
  }
}
