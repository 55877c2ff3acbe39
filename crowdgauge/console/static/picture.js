// A camera's live picture, with a layer to draw on whose coordinates run from 0 to 1.

import { request } from "./api.js";
import { h, show, svg } from "./dom.js";
import { zoneState } from "./zones.js";

const percent = (share) => `${100 * share}%`;

export const shape = (tag, corners, kind) =>
  svg("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none" }, svg(tag, { points: corners.join(" "), class: kind }));

export const label = ([x, y], text) =>
  svg("text", { x: percent(Math.min(Math.max(x, 0), 0.9)), y: percent(Math.min(Math.max(y, 0.07), 1)), dx: 8, dy: -8 }, text);

export const dot = ([x, y], attributes) => svg("circle", { cx: percent(x), cy: percent(y), r: 7, ...attributes });

export const topCorner = (corners) => corners.reduce((a, b) => (b[0] / 4 + +b[1] < a[0] / 4 + +a[1] ? b : a));

export function zoneShapes(outlines, camera) {
  const zones = Object.entries(outlines.zones).filter(([name, zone]) => zone.outline.length && Object.hasOwn(camera.zones, name));
  return [
    outlines.masks.map((mask) => shape("polygon", mask, "mask")),
    zones.map(([name, { outline, heads }]) => {
      const state = zoneState(camera.zones[name]);
      return [
        heads && shape("polygon", heads, `heads ${state}`),
        shape("polygon", outline, `zone ${state}`),
        label(topCorner(heads?.length ? heads : outline), name),
      ];
    }),
  ];
}

export function livePicture(name, query) {
  const image = h("img", { alt: `Camera ${name}`, draggable: "false" });
  const layer = svg("svg", { class: "layer" });
  const cover = h("div", { class: "cover" });
  const element = h("div", { class: "picture blank" }, image, layer, cover);
  let loading = false;

  async function update(camera) {
    const watched = !["unwatched", "disconnected"].includes(camera.reason);
    element.classList.toggle("blind", Boolean(camera.reason));
    show(cover, camera.reason && [h("strong", {}, "Unknown"), camera.detail]);
    if (loading) return;
    loading = true;
    const blob = watched && (await request("picture", { camera: name, ...query }).catch(() => null));
    loading = false;
    element.classList.toggle("blank", !blob);
    URL.revokeObjectURL(image.src);
    if (blob) image.src = URL.createObjectURL(blob);
  }
  return { element, layer, update };
}
