// One camera: its picture, zones, recent curves and alerts.

import { request } from "./api.js";
import { SPAN_S, zoneCharts } from "./chart.js";
import { button, cameraLink, h, refresh, show } from "./dom.js";
import { livePicture, zoneShapes } from "./picture.js";
import { badge, seenBy, zoneTable, zoneTitle } from "./zones.js";

const HISTORY_EVERY_MS = 3000;

function eventRow(event, seen) {
  const unit = event.measure === "people" ? "people" : "per m²";
  const figures = event.value != null && `${event.value.toFixed(1)} ${unit}, limit ${event.limit}`;
  return h("tr", {},
    h("td", {}, badge(event.level)),
    h("td", {}, event.zone === null ? "camera" : zoneTitle(event.zone), h("small", {}, new Date(event.time * 1000).toLocaleString([], { hourCycle: "h23" }))),
    h("td", {}, figures || event.reason, seen && h("small", {}, seenBy(seen))));
}

export function cameraPage(name) {
  const query = { heat: true };
  const picture = livePicture(name, query);
  const [title, zones, charts, events] = [h("div", { class: "title" }), h("section", { class: "panel flush" }), h("div"), h("div")];
  const heat = h("input", { type: "checkbox", checked: true, onchange: () => (query.heat = heat.checked) });
  let outlines = null;
  let historyAt = -Infinity;

  async function showHistory(site, camera) {
    historyAt = performance.now();
    try {
      outlines = await request("outlines", { camera: name });
      const past = await request("history", { camera: name, seconds: SPAN_S });
      const worstFirst = site.order.filter(([each]) => each === name);
      show(charts, worstFirst.map(([, zone]) => zoneCharts(zone, camera.zones[zone], past.readings, site.time)));
      show(events, past.events.length
        ? h("table", {}, h("tbody", {}, past.events.map((event) => eventRow(event, past.acknowledged[event.id]))))
        : h("p", { class: "hint" }, "No alerts so far."));
    } catch (refusal) {
      show(charts, h("p", { class: "hint" }, `No history: ${refusal.message}`));
    }
  }

  function update(site) {
    const camera = site.cameras.find((each) => each.camera === name);
    if (!camera) return show(title, h("h1", {}, `There is no camera named ${name}`));
    refresh(title,
      h("h1", {}, name),
      h("span", { class: "hint" }, camera.codec && camera.size && `${camera.size.join("×")} ${camera.codec}, decoded on the ${camera.decoder}`),
      camera.confirmable && site.admin && button(camera.reason === "rotated" ? "It is upright: confirm this view" : "The view and the zones are right: confirm this view", () => request("confirm-view", { camera: name }, {}), "primary"),
      site.editable && h("a", { class: "button", href: cameraLink(name, "setup") }, "Set up"));
    refresh(zones, zoneTable(site, site.order.filter(([each]) => each === name)), outlines?.doubts.map((doubt) => h("p", { class: "hint" }, `Note: ${doubt}.`)));
    picture.update(camera);
    if (outlines) show(picture.layer, zoneShapes(outlines, camera));
    if (performance.now() - historyAt > HISTORY_EVERY_MS) showHistory(site, camera);
  }

  const element = h("div", {}, title,
    h("div", { class: "split" },
      h("div", { class: "stack" }, h("div", { class: "framed" }, picture.element, h("label", { class: "toggle" }, heat, "Heat map")), zones),
      h("div", { class: "stack" },
        h("section", { class: "panel" }, h("h2", {}, "Recent readings"), charts),
        h("section", { class: "panel" }, h("h2", {}, "Alert history"), events))));
  return { element, update };
}
