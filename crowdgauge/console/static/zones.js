// One zone's row, the same on every page.

import { button, cameraLink, clockTime, h, svg } from "./dom.js";
import { acknowledge } from "./forms.js";

export const zoneTitle = (name) => (name === "all" ? "whole picture" : name);

// Green means "measured, and under a limit that someone set". Nothing else is green.
export function zoneState(zone) {
  if (zone.level !== "ok") return zone.level;
  if (!zone.measured) return "unknown";
  return zone.limits.length ? "ok" : "plain";
}

export const badge = (state) => h("span", { class: `badge ${state}` }, state === "plain" ? "no limit" : state);

export const seenBy = (seen) => `Acknowledged by ${seen.who} at ${clockTime(seen.time)}`;

function gauge(zone) {
  const limit = zone.limits.reduce((a, b) => (b.value / b.limit > a.value / a.limit && a.level !== zone.level) || b.level === zone.level ? b : a);
  const [digits, unit] = limit.measure === "people" ? [0, "people"] : [1, "per m²"];
  return h("div", { class: "gauge" },
    svg("svg", { viewBox: "0 0 125 6", preserveAspectRatio: "none" },
      svg("rect", { class: "track", width: 125, y: 1, height: 4 }),
      svg("rect", { class: "fill", width: Math.min(125, (100 * limit.value) / limit.limit), y: 1, height: 4 }),
      svg("rect", { class: "mark", x: 99.5, width: 1, height: 6 })),
    h("small", {}, `${limit.value.toFixed(digits)} of ${limit.limit} ${unit}`));
}

function trend(zone) {
  const perMinute = Math.round(zone.people_per_minute ?? 0);
  const soon = zone.level !== "critical" && zone.seconds_to_critical;
  const wait = soon < 90 ? `${Math.ceil(soon / 5) * 5} s` : `${Math.round(soon / 60)} min`;
  return [
    zone.people_per_minute == null ? "" : Math.abs(perMinute) < 3 ? "steady" : `${perMinute > 0 ? "▲" : "▼"} ${Math.abs(perMinute)}/min`,
    Boolean(soon) && h("small", { class: "soon" }, `critical in ${wait}`),
  ];
}

function zoneRow(site, camera, name) {
  const zone = camera.zones[name];
  const state = zoneState(zone);
  const seen = site.acknowledged[zone.alert_id];
  const truth = name === "all" && site.truth && Object.hasOwn(site.truth, camera.camera) && site.truth[camera.camera];
  const figures = () => [
    h("td", { class: "figure" }, zone.people.toFixed(0), truth !== false && truth !== null && h("small", {}, `true ${truth}`)),
    h("td", { class: "figure" }, zone.peak_density?.toFixed(1), zone.grade && h("small", {}, `mean ${zone.density.toFixed(1)} · ${zone.grade}`)),
    h("td", {}, zone.limits.length > 0 && gauge(zone)),
    h("td", {}, trend(zone)),
  ];
  return h("tr", { class: state },
    h("td", {}, badge(state)),
    h("td", {}, h("a", { href: cameraLink(camera.camera) }, camera.camera), h("small", {}, zoneTitle(name))),
    zone.measured ? figures() : h("td", { colspan: 4, class: "reason" }, `Unknown: ${camera.detail}`),
    h("td", { class: "seen" }, zone.level !== "ok" && (seen ? h("small", {}, seenBy(seen)) : button("Acknowledge", () => acknowledge(zone.alert_id)))));
}

export function zoneTable(site, places) {
  const cameras = new Map(site.cameras.map((camera) => [camera.camera, camera]));
  const heading = (text, index) => h("th", { class: [2, 3].includes(index) && "figure" }, text);
  return h("table", { class: "zones" },
    h("thead", {}, h("tr", {}, ["State", "Zone", "People", "Peak per m²", "Limit", "Trend", ""].map(heading))),
    h("tbody", {}, places.map(([camera, zone]) => zoneRow(site, cameras.get(camera), zone))));
}
