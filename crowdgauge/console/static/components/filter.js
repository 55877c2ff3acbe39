// Finding cameras and zones by name and by group.

import { useState } from "preact/hooks";
import { html } from "../lib/html.js";
import { useSite } from "../lib/site.js";
import { Choice, Input } from "./fields.js";

/** @import { CameraView } from "../lib/api-types.d.ts" */

/** @param {string} text */
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/** @param {CameraView[]} cameras */
export const groupsOf = (cameras) =>
  [...new Set(cameras.flatMap((camera) => camera.group ?? []))].sort(new Intl.Collator([], { numeric: true }).compare);

/** The address may set them, so that a wall display can be given a link. @param {URLSearchParams} query */
export function useFilter(query) {
  const groups = groupsOf(useSite().site.cameras);
  const [search, setSearch] = useState(query.get("search") ?? "");
  const [chosen, setGroup] = useState(query.get("group") ?? "");
  const group = groups.includes(chosen) ? chosen : "";
  const words = folded(search).split(/\s+/).filter(Boolean);

  /** @param {CameraView} camera @param {string} zone */
  function matches(camera, zone = "") {
    if (group && camera.group !== group) return false;
    return words.every((word) => folded(`${camera.camera} ${camera.group ?? ""} ${zone}`).includes(word));
  }
  const options = [["", "All groups"], ...groups.map((each) => [each, each])];
  const controls = html`
    <div class="filter" role="search">
      <${Input} type="search" aria-label="Search" placeholder="Camera or zone" value=${search} onChange=${setSearch} />
      ${groups.length > 0 && html`<${Choice} bare label="Group" options=${options} value=${group} onChange=${setGroup} />`}
    </div>`;
  return { matches, controls };
}
