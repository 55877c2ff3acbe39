// Every zone, worst first, beside the cameras that matter most.

import { request } from "./api.js";
import { cameraLink, h, refresh, show } from "./dom.js";
import { livePicture, zoneShapes } from "./picture.js";
import { badge, zoneState, zoneTable } from "./zones.js";

const MAX_TILES = 5;
const MAX_ROWS = 300;

function tile(name) {
  const picture = livePicture(name, { tile: true });
  const caption = h("div", { class: "caption" });
  const element = h("a", { href: cameraLink(name) }, picture.element, caption);
  const outlines = request("outlines", { camera: name }).catch(() => null);

  async function update(site, camera, worstZone) {
    const state = zoneState(camera.zones[worstZone]);
    const people = camera.zones.all.people;
    element.className = `tile ${state}`;
    refresh(caption, h("strong", {}, name), people != null && h("span", {}, `${people.toFixed(0)} people`), badge(state));
    picture.update(camera);
    if (await outlines) show(picture.layer, zoneShapes(await outlines, camera));
  }
  return { element, update };
}

export function overviewPage() {
  const table = h("section", { class: "panel flush" });
  const wall = h("section", { class: "wall" });
  let tiles = new Map();

  function update(site) {
    const hidden = site.order.length - MAX_ROWS;
    refresh(table, zoneTable(site, site.order.slice(0, MAX_ROWS)),
      hidden > 0 && h("p", { class: "hint" }, `and ${hidden} calmer zones`),
      !site.order.length && h("p", { class: "hint" }, "No cameras yet."));

    const worst = new Map();
    for (const [camera, zone] of site.order) if (worst.size < MAX_TILES && !worst.has(camera)) worst.set(camera, zone);
    if (JSON.stringify([...worst.keys()]) !== JSON.stringify([...tiles.keys()])) {
      tiles = new Map([...worst.keys()].map((name) => [name, tiles.get(name) ?? tile(name)]));
      show(wall, [...tiles.values()].map((each) => each.element));
    }
    for (const camera of site.cameras) tiles.get(camera.camera)?.update(site, camera, worst.get(camera.camera));
  }
  return { element: h("div", { class: "overview" }, table, wall), update };
}
