// The frame around every page: routing, polling, and the line that says how much is known.

import { request } from "./api.js";
import { auditPage } from "./audit.js";
import { cameraPage } from "./camera.js";
import { clockTime, h, show } from "./dom.js";
import { addCameraPage, signInPage } from "./forms.js";
import { labelPage } from "./label.js";
import { overviewPage } from "./overview.js";
import { setupPage } from "./setup.js";

const PAGES = { "": overviewPage, camera: cameraPage, setup: setupPage, add: addCameraPage, label: labelPage, audit: auditPage };
const element = (id) => document.getElementById(id);
let page = null;
let site = null;

function open(next) {
  page = next;
  show(element("page"), page.element);
}

function route() {
  const [, name = "", camera = ""] = location.hash.split("/");
  open((Object.hasOwn(PAGES, name) ? PAGES[name] : overviewPage)(decodeURIComponent(camera)));
  if (site) page.update?.(site);
}

// With the server out of reach nothing is known. Alerts stand, and nothing stays green.
function blinded(last) {
  const blind = (zone) => ({ level: zone.level, alert_id: zone.alert_id, measured: false, limits: [] });
  const cameras = last.cameras.map((camera) => ({
    ...camera,
    reason: "disconnected",
    detail: "the console has lost its server",
    zones: Object.fromEntries(Object.entries(camera.zones).map(([name, zone]) => [name, blind(zone)])),
  }));
  return { ...last, cameras, disconnected: true };
}

function showHeader() {
  const zones = site.cameras.flatMap((camera) => Object.values(camera.zones));
  const count = (test) => zones.filter(test).length;
  const chip = (kind, number) => number > 0 && h("span", { class: `badge ${kind}` }, `${number} ${kind}`);
  const critical = count((zone) => zone.level === "critical");
  show(
    element("tally"),
    h("strong", {}, `${count((zone) => zone.measured)} of ${zones.length} zones measured`),
    chip("critical", critical),
    chip("warning", count((zone) => zone.level === "warning")),
    chip("unknown", count((zone) => !zone.measured)),
  );
  const notice = (shown, kind, text) => Boolean(shown) && h("p", { class: kind }, text);
  show(
    element("notices"),
    notice(site.disconnected, "critical", `No connection to crowdgauge since ${clockTime(site.time)}. Nothing here is current.`),
    notice(site.truth, "info", "Simulated station. The pictures are drawn; the counting and the alerts are real."),
    notice(!site.redis_up, "warning", "Redis is down. Counting goes on; alert events will be stored when it is back."),
    notice(site.overloaded, "warning", "This machine is overloaded, so cameras are counted less often than asked."),
    notice(site.config_error, "warning", `The config file has an error, and the last good one is running. ${site.config_error}`),
  );
  element("site-name").textContent = site.name;
  element("add-camera").hidden = !site.editable;
  element("label").hidden = element("audit").hidden = !site.labels;
  document.title = critical ? `(${critical} critical) ${site.name}` : site.name;
}

async function poll() {
  element("clock").textContent = clockTime(Date.now() / 1000);
  try {
    site = await request("site", {}, undefined, 5000);
    if (page.locked) route();
  } catch (refusal) {
    site &&= blinded(site);
    if ([401, 403].includes(refusal.status) && !page.locked) open(signInPage(refusal));
  }
  setTimeout(poll, 1000);
  if (site) {
    showHeader();
    page.update?.(site);
  }
}

addEventListener("hashchange", route);
addEventListener("keydown", (event) => page.key?.(event));
route();
poll();
