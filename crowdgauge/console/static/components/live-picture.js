// A camera's live picture, with its zones drawn over it in the colours of their states.

import { useRef } from "preact/hooks";
import { Label, Polygon, topCorner } from "../editor/shapes.js";
import { get } from "../lib/api.js";
import { duration, sentence } from "../lib/format.js";
import { useOnScreen, useResource, useSize } from "../lib/hooks.js";
import { classes, html } from "../lib/html.js";
import { useLivePicture } from "../lib/pictures.js";
import { link } from "../lib/router.js";
import { DISCONNECTED, useSite } from "../lib/site.js";
import { isNew, STATE_NAMES, stateOf, WHOLE_PICTURE } from "../lib/zones.js";
import { Icon } from "./icons.js";
import { Badge } from "./page.js";

/** @import { CameraView } from "../lib/api-types.d.ts" */
/** @import { Point } from "../editor/viewport.js" */

const AGE_SHOWN_S = 5;
const LABELLED_FROM_PX = 340;

/** They are fetched again whenever the config changes. @param {string} camera @param {boolean} wanted */
export function useOutlines(camera, wanted = true) {
  const { site } = useSite();
  const load = async () => (wanted ? get("outlines", { camera }) : undefined);
  return useResource(load, [camera, wanted, site.config_revision, site.disconnected], { everyMs: 60_000 }).data;
}

/** @param {{ camera: CameraView, size: Point }} props */
function Outlines({ camera, size }) {
  const outlines = useOutlines(camera.camera);
  /** @param {Point} point @returns {Point} */
  const place = ([x, y]) => [x * size[0], y * size[1]];
  const zones = outlines?.zones.map(({ name, outline, heads }) => {
    const zone = camera.zones.find((each) => each.name === name);
    if (!zone || !outline.length) return null;
    const corner = topCorner((heads?.length ? heads : outline).map(place));
    return html`
      <g class=${stateOf(camera, zone)}>
        ${heads && html`<${Polygon} kind="heads" points=${heads.map(place)} />`}
        <${Polygon} kind="zone" points=${outline.map(place)} />
        ${size[0] >= LABELLED_FROM_PX && html`<${Label} at=${corner} within=${size}>${name}<//>`}
      </g>`;
  });
  return html`<svg class="layer">${outlines?.masks.map((mask) => html`<${Polygon} kind="mask" points=${mask.map(place)} />`)}${zones}</svg>`;
}

/** @param {{ camera: CameraView, heat?: boolean, small?: boolean, over?: (size: Point) => unknown }} props */
export function LivePicture({ camera, heat = true, small, over }) {
  const ref = useRef(null);
  const [size, onScreen] = [useSize(ref), useOnScreen(ref)];
  const reachable = camera.reason !== DISCONNECTED && camera.reason !== "unwatched";
  const width = small ? 80 * Math.ceil(Math.min(size[0], 640) / 80) : undefined;
  const picture = useLivePicture(camera.camera, { heat, width }, onScreen && reachable && size[0] > 0);
  const age = picture ? (Date.now() - picture.received) / 1000 : 0;
  const [across, down] = camera.size ?? [16, 9];
  const title = camera.reason === "out_of_service" ? STATE_NAMES["out-of-service"] : STATE_NAMES.unknown;
  return html`
    <div class="picture-frame" style=${{ "--aspect": across / down }}>
      <div ref=${ref} class=${classes("picture", camera.reason && "blind")}>
        ${picture && html`<img src=${picture.url} alt="Camera ${camera.camera}" /><${Outlines} camera=${camera} size=${size} />${over?.(size)}`}
        ${age > AGE_SHOWN_S && html`<span class="age">${duration(age)} ago</span>`}
      </div>
      ${
        camera.reason &&
        html`<div class=${classes("cover", picture && "over-picture")}>
          <${Icon} name="blind" /><strong>${title}</strong><span>${sentence(camera.detail ?? "")}</span>
        </div>`
      }
    </div>`;
}

/** @param {{ worst: import("../lib/zones.js").Row }} props */
export function Tile({ worst: { camera, state } }) {
  const people = camera.zones.find((zone) => zone.name === WHOLE_PICTURE)?.people;
  const truth = camera.true_people === undefined ? "" : `, true ${camera.true_people}`;
  return html`
    <a class=${classes("tile", state, camera.zones.some(isNew) && "new")} href=${link("camera", camera.camera)}>
      <${LivePicture} camera=${camera} small />
      <div class="caption">
        <strong>${camera.camera}</strong>
        ${people !== undefined && html`<small>${people.toFixed(0)} people${truth}</small>`}
        <${Badge} state=${state} />
      </div>
    </a>`;
}
