// A camera's settings while they are edited. Fields hold their text as typed, and the server judges it.
//
// A floor zone carries the calibration that it was drawn under. So it stays where it is in the picture, whatever
// happens to the calibration, and gets its metres only when the draft becomes settings again.

import { pointOf } from "../../editor/viewport.js";
import { Refusal } from "../../lib/api.js";
import { same } from "../../lib/same.js";
import { carried, turnedPlane, turnedPoint } from "./geometry.js";
import { linesFrom, linesTo } from "./lines.js";

/** @import { Point } from "../../editor/viewport.js" */
/** @import { Plane } from "./geometry.js" */
/** @typedef {{ people?: string, density?: string, stalled?: string, flow?: string, counterflow?: string, pressure?: string }} Amounts */
/** @typedef {Amounts & { days?: string[], dates?: string[], from?: string, to?: string }} Period */
/** @typedef {Amounts & { hold?: string, clear_hold?: string, clear: Amounts, schedule: Period[] }} Limit */
/** @typedef {{ warning: Limit, critical: Limit }} Alerts */
/** @typedef {{ corners: Point[], plane?: Plane }} Outline on the floor if it has a plane, or else in the picture */
/** @typedef {{ name: string, kind?: string, outline: Outline, alerts: Alerts }} Zone */
/** @typedef {{ image: Point, floor: [string, string] }} Mark */
/** @typedef {{ plan?: string, size: Point, height: string, points: Mark[], sides?: [string, string] }} Calibration */
/** @typedef {{ tool: "rectangle" | "mark" | "person" | "floor" | "polygon" | "mask" | "floor-line" | "picture-line", points: Point[] }} Sketch */
/**
 * @typedef {object} Draft
 * @property {number} rotate
 * @property {Calibration} calibration with no points, there is none
 * @property {Record<string, Zone>} zones by an id that a new name does not change
 * @property {Point[][]} masks
 * @property {string} motion
 * @property {Record<string, import("./lines.js").CountingLine>} lines by an id, as zones are
 * @property {Alerts} alerts of the whole picture
 * @property {Sketch} [sketch] what is being drawn
 */

export const LEVELS = /** @type {const} */ (["warning", "critical"]);
export const MEASURES = /** @type {const} */ (["people", "density"]);
export const SAVED = "saved:";
export const MOTION_MEASURES = /** @type {const} */ (["stalled", "flow", "counterflow", "pressure"]);

/** @param {string | undefined} text */
export const isOn = (text) => /^(true|yes|on)$/i.test(text ?? "");

/** Those that have a value. @param {Amounts} amounts */
export const measuresOf = (amounts) =>
  [...MEASURES, ...MOTION_MEASURES].filter((measure) => !/^\s*(false|no|off|)\s*$/i.test(amounts[measure] ?? ""));

/** @template T, U @param {Record<string, T>} record @param {(value: T) => U} change */
const mapValues = (record, change) =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value)]));

/** @param {object} record */
export const filled = (record) =>
  Object.fromEntries(Object.entries(record).filter(([, value]) => Object.keys(value?.trim?.() ?? value ?? "").length));

/** @param {[string, string]} sides @returns {[string, string][]} */
const rectangle = ([width, depth]) => [
  ["0", "0"],
  [width, "0"],
  [width, depth],
  ["0", depth],
];

/** @param {any} stored @returns {Alerts} */
export function alertsFrom(stored) {
  const [warning, critical] = LEVELS.map((level) => {
    const { clear, schedule, ...limit } = stored?.[level] ?? {};
    const periods = (schedule ?? []).map((/** @type {any} */ period) => ({
      ...period,
      dates: [period.dates ?? []].flat(),
    }));
    const clearOfOne = { [measuresOf(limit)[0]]: clear };
    return { ...limit, clear: typeof clear === "string" ? clearOfOne : (clear ?? {}), schedule: periods };
  });
  return { warning, critical };
}

/** @param {Alerts} alerts */
export function alertsTo(alerts) {
  const limits = mapValues(alerts, (limit) => {
    const [given, clear] = [measuresOf(limit), filled(limit.clear)];
    const schedule = limit.schedule.map((period) => filled({ ...period, dates: period.dates?.filter(Boolean) }));
    const ofOne = given.length === 1 && same(Object.keys(clear), given);
    return filled({ ...limit, clear: ofOne ? clear[given[0]] : clear, schedule });
  });
  return filled(limits);
}

/** @param {any} stored @returns {Calibration} */
function calibrationFrom(stored) {
  if (!stored) return { size: [16, 9], height: "", points: [], sides: ["", ""] };
  /** @type {Mark[]} */
  const points = stored.points.map((/** @type {any} */ point) => ({ ...point, image: pointOf(point.image) }));
  const sides = points[2].floor;
  const isRectangle = same(
    points.map(({ floor }) => pointOf(floor)),
    rectangle(sides).map(pointOf),
  );
  return { ...stored, size: pointOf(stored.size), points, sides: isRectangle && !stored.plan ? sides : undefined };
}

/** @param {Calibration} calibration @returns {Calibration | undefined} */
export function calibrationTo({ sides, ...calibration }) {
  const points = calibration.points.map((point, index) =>
    sides ? { ...point, floor: rectangle(sides)[index] } : point,
  );
  return points.length ? { ...calibration, points } : undefined;
}

/** @param {import("../../lib/api-types.d.ts").DrawnSettings} stored @returns {Draft} */
export function draftOf({ settings, solved }) {
  const plane = solved && { floor_to_picture: solved.floor_to_picture, picture_to_floor: solved.picture_to_floor };
  const zones = Object.entries(settings.zones ?? {}).map(([name, { polygon, floor, alerts, ...more }]) => {
    const outline = floor ? { corners: floor.map(pointOf), plane } : { corners: polygon.map(pointOf) };
    return [SAVED + name, { ...more, name, outline, alerts: alertsFrom(alerts) }];
  });
  return {
    rotate: Number(settings.rotate ?? 0),
    calibration: calibrationFrom(settings.calibration),
    zones: Object.fromEntries(zones),
    masks: (settings.masks ?? []).map((/** @type {string[][]} */ mask) => mask.map(pointOf)),
    alerts: alertsFrom(settings.alerts),
    motion: settings.motion ?? "false",
    lines: linesFrom(settings.lines, plane),
  };
}

/** @param {string} name @param {Outline} outline @param {Plane | undefined} solved */
function outlineTo(name, { corners, plane }, solved, section = "zones") {
  if (!plane) return { polygon: corners };
  if (!solved || same(plane.floor_to_picture, solved.floor_to_picture)) return { floor: corners };
  const floor = corners.map((corner) => carried(plane, solved, corner));
  if (floor.every(Boolean)) return { floor };
  throw new Refusal(
    `With this calibration, a corner of "${name}" lies above the horizon. Move it.`,
    400,
    `${section}.${name}`,
  );
}

/** What the server is sent. @param {Draft} draft @param {Plane | undefined} solved of the draft's own calibration */
export function settingsOf(draft, solved) {
  const [zones, renamed] = [new Map(), new Map()];
  for (const [id, { name: typed, outline, alerts, ...more }] of Object.entries(draft.zones)) {
    const name = typed.trim();
    if (!name) throw new Refusal("Give the zone a name.", 400, "zones.");
    if (zones.has(name)) throw new Refusal(`Two zones are named "${name}".`, 400, `zones.${name}`);
    zones.set(name, filled({ ...outlineTo(name, outline, solved), ...more, alerts: alertsTo(alerts) }));
    if (id.startsWith(SAVED) && id !== SAVED + name) renamed.set(id.slice(SAVED.length), name);
  }
  const { rotate, masks, motion } = draft;
  const lines = linesTo(draft.lines, (name, outline) => outlineTo(name, outline, solved, "lines"));
  const [calibration, alerts] = [calibrationTo(draft.calibration), alertsTo(draft.alerts)];
  return {
    settings: { rotate, calibration, masks, alerts, zones: Object.fromEntries(zones), motion, lines },
    renamed: Object.fromEntries(renamed),
  };
}

/** All that is drawn turns with the picture. @param {Draft} draft @param {number} rotate @returns {Draft} */
export function turnedTo(draft, rotate) {
  if (draft.rotate === rotate) return draft;
  const { size, points } = draft.calibration;
  const marks = points.map((point) => ({ ...point, image: turnedPoint(point.image) }));
  /** @param {Outline} outline */
  const turned = ({ corners, plane }) =>
    plane ? { corners, plane: turnedPlane(plane) } : { corners: corners.map(turnedPoint) };
  const zones = mapValues(draft.zones, (zone) => ({ ...zone, outline: turned(zone.outline) }));
  const lines = mapValues(draft.lines, (line) => ({ ...line, outline: turned(line.outline) }));
  /** @type {Calibration} */
  const calibration = { ...draft.calibration, size: [size[1], size[0]], points: marks };
  const masks = draft.masks.map((mask) => mask.map(turnedPoint));
  return turnedTo(
    { ...draft, rotate: (draft.rotate + 90) % 360, calibration, zones, lines, masks, sketch: undefined },
    rotate,
  );
}
