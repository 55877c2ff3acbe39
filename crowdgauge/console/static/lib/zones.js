// What a zone's state is called, and which zones a list shows.

/** @import { AreaView, CameraView, LimitView, ZoneView } from "./api-types.d.ts" */
/** @typedef {"critical" | "warning" | "confirming" | "unknown" | "out-of-service" | "ok" | "plain"} State */
/** @typedef {{ key: string, camera: CameraView, zone: ZoneView, state: State, area?: AreaView }} Row */

export const WHOLE_PICTURE = "all";

/** @type {Record<State, string>} */
export const STATE_NAMES = {
  critical: "critical",
  warning: "warning",
  confirming: "confirming",
  unknown: "unknown",
  "out-of-service": "out of service",
  ok: "ok",
  plain: "no limit",
};

/** @param {string} name */
export const zoneTitle = (name) => (name === WHOLE_PICTURE ? "whole picture" : name);

/** @param {Row} row @param {string} between */
export const rowTitle = (row, between) => row.area?.name ?? row.camera.camera + between + zoneTitle(row.zone.name);

/** @param {LimitView} limit */
export const load = (limit) => (limit.value ?? 0) / limit.limit;

/**
 * Green means "measured, and under a limit that someone set". Nothing else is green.
 * @param {CameraView} camera @param {ZoneView} zone @returns {State}
 */
export function stateOf(camera, zone) {
  if (zone.level === "critical" || zone.level === "warning") return zone.level;
  if (zone.confirming) return "confirming";
  if (camera.reason === "out_of_service") return "out-of-service";
  if (!zone.measured) return "unknown";
  return zone.limits.length ? "ok" : "plain";
}

/** @param {ZoneView} zone */
export const isNew = (zone) => Boolean(zone.alert_id) && !zone.acknowledgement;

/** Worst first. A whole picture with no limit says nothing that its zones do not. @param {CameraView[]} cameras */
export function rowsOf(cameras) {
  /** @type {Row[]} */
  const rows = [];
  for (const camera of cameras) {
    for (const zone of camera.zones) {
      const idle = zone.name === WHOLE_PICTURE && !zone.limits.length && !zone.alert_id && camera.zones.length > 1;
      if (!idle) rows.push({ key: `${camera.camera}\n${zone.name}`, camera, zone, state: stateOf(camera, zone) });
    }
  }
  return rows.sort((a, b) => a.zone.rank - b.zone.rank);
}

/** Each camera's worst row, worst first. @param {Row[]} rows */
export function worstByCamera(rows) {
  /** @type {Map<string, Row>} */
  const worst = new Map();
  for (const row of rows) if (!worst.has(row.camera.camera)) worst.set(row.camera.camera, row);
  return [...worst.values()];
}

/** The limit that matters now: the one being passed, or else the nearest of the next level. @param {ZoneView} zone */
export function limitInPlay(zone) {
  const ofLevel = zone.limits.filter((limit) => limit.level === (zone.confirming ?? zone.level));
  return (ofLevel.length ? ofLevel : zone.limits).toSorted((a, b) => load(b) - load(a)).at(0);
}
