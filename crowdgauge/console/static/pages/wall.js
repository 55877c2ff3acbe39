// Every camera as a tile, by group. Each keeps its place, so that an operator learns where to look.

import { useState } from "preact/hooks";
import { groupsOf, useFilter } from "../components/filter.js";
import { IconButton } from "../components/icons.js";
import { Tile } from "../components/live-picture.js";
import { Empty, Tabs, Title } from "../components/page.js";
import { counted } from "../lib/format.js";
import { html } from "../lib/html.js";
import { useSite } from "../lib/site.js";
import { rowsOf, worstByCamera, zoneTitle } from "../lib/zones.js";
import { HiddenAlerts, NoCameras } from "./overview.js";

const MAX_TILES = 120;
const SIZES = [
  ["small", "Small"],
  ["medium", "Medium"],
  ["large", "Large"],
];

const toggleFullScreen = () =>
  document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen();

/** @param {{ query: URLSearchParams }} props */
export function WallPage({ query }) {
  const { site } = useSite();
  const filter = useFilter(query);
  const [size, setSize] = useState(query.get("size") ?? (site.cameras.length > 6 ? "small" : "large"));
  if (!site.cameras.length) return html`<${NoCameras} />`;

  const all = rowsOf(site.cameras);
  const found = new Set(
    all.filter((row) => filter.matches(row.camera, zoneTitle(row.zone.name))).map((row) => row.camera),
  );
  const rows = all.filter((row) => found.has(row.camera));
  const worst = new Map(
    worstByCamera(rows)
      .slice(0, MAX_TILES)
      .map((row) => [row.camera, row]),
  );
  const cameras = site.cameras.filter((camera) => worst.has(camera));
  const groups = groupsOf(cameras);
  const sections = [...groups, undefined].map((group) => {
    const tiles = cameras.filter((camera) => camera.group === group);
    return (
      tiles.length > 0 &&
      html`<section key=${group ?? ""} class="stack">
        ${groups.length > 0 && html`<h2>${group ?? "No group"}</h2>`}
        <div class="wall ${size}">${tiles.map((camera) => html`<${Tile} key=${camera.camera} worst=${worst.get(camera)} />`)}</div>
      </section>`
    );
  });
  const note =
    found.size > MAX_TILES ? `The worst ${MAX_TILES} of ${found.size} cameras` : counted(found.size, "camera");
  return html`
    <${Title} title="Wall" note=${note}>
      ${filter.controls}
      <${Tabs} label="Tile size" options=${SIZES} value=${size} onChange=${setSize} />
      ${document.fullscreenEnabled && html`<${IconButton} icon="fit" label="Full screen" onClick=${toggleFullScreen} />`}
    <//>
    <${HiddenAlerts} all=${all} shown=${rows} />
    ${sections}
    ${!cameras.length && html`<${Empty} title="No camera matches" />`}`;
}
