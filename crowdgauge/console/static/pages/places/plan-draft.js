// A plan and its areas while they are edited. Fields hold their text as typed, and the server judges it.

import { pointOf } from "../../editor/viewport.js";
import { freeName } from "../../lib/format.js";
import { alertsFrom, alertsTo, filled } from "../setup/draft.js";
import { requestOf } from "./saving.js";

/** @import { Point } from "../../editor/viewport.js" */
/** @import { StoredPlaces } from "../../lib/api-types.d.ts" */
/** @import { Alerts } from "../setup/draft.js" */
/** @typedef {{ was?: string, name: string, kind?: string, floor: Point[], alerts: Alerts }} Area */
/** @typedef {{ tool: "ruler" | "wall" | "area", points: Point[] }} Sketch in metres */
/** @typedef {{ width: string, walls: Point[][], areas: Area[], ruler?: Point[], length?: string, sketch?: Sketch }} PlanDraft */

/** @param {string[][]} corners */
const pointsOf = (corners) => corners.map(pointOf);

/** @param {StoredPlaces} stored @param {string} plan */
const areasOn = ({ settings }, plan) => Object.entries(settings.areas).filter(([, area]) => area.plan === plan);

/** @param {StoredPlaces} stored @param {string} plan @returns {PlanDraft} */
export function planDraftOf(stored, plan) {
  const { width = "", walls = [] } = stored.settings.plans[plan];
  const areas = areasOn(stored, plan).map(([name, { kind, floor, alerts }]) => ({
    ...{ was: name, name, kind },
    floor: pointsOf(floor),
    alerts: alertsFrom(alerts),
  }));
  return { width, walls: walls.map(pointsOf), areas };
}

/** @param {StoredPlaces} stored @param {string} plan @param {PlanDraft} draft */
export function planRequestOf(stored, plan, { width, walls, areas }) {
  const removed = areasOn(stored, plan).filter(([name]) => !areas.some(({ was }) => was === name));
  const changed = areas.map(({ was, name, kind, floor, alerts }) => ({
    was,
    name: name.trim(),
    settings: filled({ plan, floor, kind, alerts: alertsTo(alerts) }),
  }));
  const settings = filled({ ...stored.settings.plans[plan], width, walls });
  return requestOf(stored, { [plan]: settings }, [...changed, ...removed.map(([was]) => ({ was }))]);
}

/** @param {Sketch} sketch */
export const canFinish = ({ tool, points }) => points.length >= (tool === "area" ? 3 : 2);

/** The draft with its sketch made into what it stands for. @param {PlanDraft} draft @param {Sketch} sketch @returns {PlanDraft} */
export function finished(draft, { tool, points }) {
  const done = { ...draft, sketch: undefined };
  if (tool === "ruler") return { ...done, ruler: points, length: "" };
  if (tool === "wall") return { ...done, walls: [...draft.walls, points] };
  return {
    ...done,
    areas: [...draft.areas, { name: freeName("area", draft.areas), floor: points, alerts: alertsFrom({}) }],
  };
}
