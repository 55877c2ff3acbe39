// One plan as it is now: density on the floor, areas by level, blind floor, and a link to each camera.

import { useRef, useState } from "preact/hooks";
import { IconButton } from "../../components/icons.js";
import { Loading, Note } from "../../components/page.js";
import { usePointers } from "../../editor/pointers.js";
import { topCorner } from "../../editor/shapes.js";
import { byAxis, Viewport, WHOLE } from "../../editor/viewport.js";
import { get } from "../../lib/api.js";
import { areaRows, countOf } from "../../lib/areas.js";
import { useResource, useSize } from "../../lib/hooks.js";
import { classes, html, sized } from "../../lib/html.js";
import { link } from "../../lib/router.js";
import { useSite } from "../../lib/site.js";
import { rowsOf, STATE_NAMES, worstByCamera } from "../../lib/zones.js";
import { Frame, useLayout } from "./frame.js";
import { CameraGlyph, Footprints, Ground, LiveFloor, pathOf, ScaleBar, Walls } from "./plan-layers.js";

/** @import { Point, View } from "../../editor/viewport.js" */
/** @import { FloorMap, PlanLayout } from "../../lib/api-types.d.ts" */

const FRESH_MS = 4000;
const MAX_NAMED_CAMERAS = 12; // with more in sight, a name shows under the pointer
const LABEL_ROOM_PX = 32; // with less above an area, its label goes inside
const MIN_LABEL_PX = 70; // a narrower area has a label only while something is wrong

/** The map must not take a press that is meant for a link on it. @param {Event} event */
const keepPress = (event) => event.stopPropagation();

/** @param {Point} point */
const at = ([x, y]) => ({ transform: `translate(${x}px, ${y}px)` });

const Legend = () => html`
  <div class="legend">
    <span class="ramp"><span>People per m²</span><span><i></i>${[0, 2, 4, 6].map((density) => html`<small>${density}</small>`)}</span></span>
    <span><i class="swatch blind-floor"></i>Blind now</span>
    <span><i class="swatch unseen-floor"></i>No camera</span>
  </div>`;

/** @param {{ layout: PlanLayout, floor?: FloorMap, only?: string }} props */
function Stage({ layout, floor, only }) {
  const { site } = useSite();
  const ref = useRef(null);
  const box = useSize(ref);
  const [view, setView] = useState(WHOLE);
  const [lit, setLit] = useState(/** @type {string | undefined} */ (undefined));
  const frame = new Frame(layout);
  const viewport = new Viewport(box, frame.aspect, view);
  const place = frame.inBox(viewport);
  /** @param {(viewport: Viewport) => View} change */
  const move = (change) => setView((last) => change(new Viewport(box, frame.aspect, last)));
  const panning = usePointers({ viewport, setView: move, handles: [], handleAt: () => undefined, activate() {} });
  const pointers = { ...panning, onTouchEnd: undefined }; // an editor swallows a tap's click, which links here need
  /** @param {Point} point */
  const inSight = (point) => point.every((pixels, axis) => pixels >= 0 && pixels <= box[axis]);

  /** The room on either side lets the style sheet keep a label inside the map. @param {Point} point */
  const pinned = (point) => ({ ...at(point), "--left": `${point[0]}px`, "--right": `${box[0] - point[0]}px` });

  const rows = new Map(areaRows(site.areas).map((row) => [row.zone.name, row]));
  const areas = layout.areas
    .toSorted((a, b) => b.floor_m2 - a.floor_m2)
    .flatMap(({ area, outline }) => {
      const row = rows.get(area);
      return row?.area && (!only || area === only) ? [{ ...row, area: row.area, outline }] : [];
    });
  const labels = areas.map(({ key, area, state, outline }) => {
    const [corners, corner] = [outline.map(place), topCorner(outline.map(place))];
    const wide = Math.max(...corners.map(([x]) => x)) - Math.min(...corners.map(([x]) => x)) >= MIN_LABEL_PX;
    return (
      (wide || !["ok", "plain"].includes(state)) &&
      html`<a key=${key} class=${classes("area-label", state, corner[1] > LABEL_ROOM_PX && "above")} style=${inSight(corner) ? pinned(corner) : at(corner)} href=${link("area", area.name)}
        title=${STATE_NAMES[state]} onPointerDown=${keepPress}><span>${area.name}</span><b>${countOf(area)}</b></a>`
    );
  });

  const worst = new Map(worstByCamera(rowsOf(site.cameras)).map((row) => [row.camera.camera, row]));
  const pins = layout.cameras.filter((camera) => inSight(place(camera.at)));
  const cameras = pins.map(({ camera, heading, at: metres }) => {
    const row = worst.get(camera);
    const blind = !row || Boolean(row.camera.reason);
    const named = blind || pins.length <= MAX_NAMED_CAMERAS || camera === lit;
    const [light, dim] = [() => setLit(camera), () => setLit(undefined)];
    return html`<a key=${camera} class=${classes("camera-pin", row?.zone.alert_id ? row.state : "plain", blind && "blind")} style=${pinned(place(metres))}
      href=${link("camera", camera)} aria-label="Camera ${camera}${blind ? ", blind" : ""}" onPointerDown=${keepPress}
      onPointerEnter=${light} onFocus=${light} onPointerLeave=${dim} onBlur=${dim}>
      <svg viewBox="-13 -13 26 26" aria-hidden="true"><${CameraGlyph} heading=${heading} /></svg>
      ${named && html`<span>${camera}${blind && " · blind"}</span>`}
    </a>`;
  });

  const [width, height] = viewport.size;
  return html`
    <div class="site-map ${frame.classes}">
      <div ref=${ref} class="stage" style=${{ "--aspect": frame.aspect }} role="group" aria-label="Map of ${layout.plan}" ...${pointers}>
        <img src=${frame.src} alt="" draggable=${false} style=${{ ...sized(width, height), ...at(viewport.toBox(byAxis(() => 0))) }} />
        <svg class="layer">
          <${Ground} layout=${layout} frame=${frame} place=${place} />
          <${LiveFloor} layout=${layout} floor=${floor} place=${place} />
          ${frame.bare && html`<${Walls} walls=${layout.walls} place=${place} />`}
          <${Footprints} cameras=${layout.cameras} lit=${lit} place=${place} />
          ${areas.map(({ key, state, outline }) => html`<path key=${key} class="plan-area ${state}" d=${pathOf([outline], place)} />`)}
          <${ScaleBar} viewport=${viewport} place=${place} />
        </svg>
        ${cameras}${labels}
      </div>
      <div class="map-bar">
        <${Legend} />
        <div class="tools">
          <${IconButton} icon="minus" label="Zoom out" onClick=${() => move((port) => port.zoomed(1 / 1.5))} />
          <${IconButton} icon="plus" label="Zoom in" onClick=${() => move((port) => port.zoomed(1.5))} />
          <${IconButton} icon="fit" label="Show the whole plan" onClick=${() => setView(WHOLE)} />
        </div>
      </div>
    </div>`;
}

/** `only` leaves the other areas out. @param {{ plan: string, only?: string }} props */
export function LiveMap({ plan, only }) {
  const { site } = useSite();
  const { data: layout, refusal } = useLayout(plan);
  const live = useResource(() => get("plan/floor", { plan }, FRESH_MS), plan, { everyMs: 1000 });
  if (!layout) return html`<${Loading} refusal=${refusal} />`;
  const floor = site.disconnected ? undefined : live.data;
  const uncovered = layout.areas.filter((area) => area.uncovered_m2 >= 0.5 && (!only || area.area === only));
  return html`
    <div class="stack">
      <${Stage} layout=${layout} floor=${floor} only=${only} />
      ${live.refusal && html`<${Note} kind="warning">${live.refusal.message} Its floor is unknown, and its alerts stand.<//>`}
      ${floor?.disagreements.map((text) => html`<${Note} kind="warning">Two cameras disagree: ${text}.<//>`)}
      ${
        uncovered.length > 0 &&
        html`<p class="hint">
          No camera sees ${uncovered.map((area) => `${area.uncovered_m2.toFixed(0)} of the ${area.floor_m2.toFixed(0)} m² of ${area.area}`).join(", or ")}.
          People there are not counted.
        </p>`
      }
    </div>`;
}
