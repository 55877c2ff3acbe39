// Areas as rows, so that they are listed, sounded and acknowledged as zones are.

import { rowsOf, stateOf } from "./zones.js";

/** @import { AreaView } from "./api-types.d.ts" */
/** @import { Site } from "./site.js" */
/** @import { Row } from "./zones.js" */

const URGENCY = ["critical", "warning", "confirming"];

/** Worst first. An area stands in for its own camera. @param {AreaView[]} areas @returns {Row[]} */
export const areaRows = (areas) =>
  areas
    .toSorted((a, b) => a.rank - b.rank)
    .map((area) => {
      const camera = { camera: area.name, detail: area.detail, zones: [] };
      return { key: `\n${area.name}`, camera, zone: area, area, state: stateOf(camera, area) };
    });

/** Every area and zone, worst first. Among equals, areas come first. @param {Site} site */
export function allRows(site) {
  /** @param {Row} row */
  const urgency = (row) => [...URGENCY, row.state].indexOf(row.state);
  return [...areaRows(site.areas), ...rowsOf(site.cameras)].sort((a, b) => urgency(a) - urgency(b));
}

/** @param {AreaView} area */
export const areaTitle = (area) => (area.plan ? `area on ${area.plan}` : "sum of places");

/** Its count, in as few words as are true. @param {AreaView} area */
export function countOf(area) {
  if (area.people !== undefined) return area.people.toFixed(0);
  return area.coverage ? `at least ${area.people_at_least?.toFixed(0)}` : "unknown";
}
