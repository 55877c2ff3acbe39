// The places and the measures that the history knows, in words.

import { WHOLE_PICTURE } from "../../lib/zones.js";

/** @import { PlaceView } from "../../lib/api-types.d.ts" */

/** @type {Record<string, { title: string, unit: string, digits: number, worst?: string }>} */
export const MEASURES = {
  people: { title: "People", unit: "people", digits: 0 },
  density: { title: "Peak density", unit: "per m²", digits: 1 },
  speed: { title: "Speed", unit: "m/s", digits: 2, worst: "lowest" },
  flow: { title: "Flow", unit: "per m a minute", digits: 0 },
  counterflow: { title: "Counterflow", unit: "of those walking", digits: 2 },
  pressure: { title: "Pressure", unit: "per s²", digits: 3 },
  stalled: { title: "Stalled", unit: "per m²", digits: 1 },
  forward: { title: "Forward", unit: "people", digits: 0, worst: "crossed" },
  backward: { title: "Backward", unit: "people", digits: 0, worst: "crossed" },
};

/** @param {PlaceView} place */
export function placeTitle({ camera, zone, area, line, removed }) {
  const own = zone === WHOLE_PICTURE ? "whole picture" : (zone ?? area ?? (line && `line ${line}`));
  return [camera, own].filter(Boolean).join(" / ") + (removed ? " (removed)" : "");
}

/** As the API is asked for it. @param {PlaceView} place */
export const placeNames = ({ camera, zone, area, line }) => ({
  camera: camera ?? undefined,
  zone: zone ?? undefined,
  area: area ?? undefined,
  line: line ?? undefined,
});
