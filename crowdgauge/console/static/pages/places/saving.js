// Plans and areas are saved as a whole, with the revision that they began from.

import { Problem } from "../../components/page.js";
import { get, Refusal } from "../../lib/api.js";
import { useResource } from "../../lib/hooks.js";
import { html } from "../../lib/html.js";

/** @import { StoredPlaces } from "../../lib/api-types.d.ts" */

export const useStoredPlaces = () => useResource(() => get("places"), "places");

/**
 * What the server is sent.
 * @param {StoredPlaces} stored
 * @param {Record<string, object | undefined>} plans those that change; undefined removes one
 * @param {{ was?: string, name?: string, settings?: object }[]} changes of areas; one with no settings is removed
 */
export function requestOf({ settings, revision }, plans, changes) {
  const renamed = new Map(changes.flatMap(({ was, name }) => (was && name && was !== name ? [[was, name]] : [])));
  const kept = Object.entries(settings.areas).map(
    ([name, area]) => changes.find(({ was }) => was === name) ?? { name, settings: area },
  );
  const areas = new Map();
  for (const { name, settings: area } of [...kept, ...changes.filter(({ was }) => !was)]) {
    if (!area) continue;
    if (!name) throw new Refusal("Give the area a name.");
    if (areas.has(name)) throw new Refusal(`Two areas are named "${name}".`);
    const parts = "areas" in area ? [area.areas].flat().map(String) : [];
    const follows = parts.some((part) => renamed.has(part));
    areas.set(name, follows ? { ...area, areas: parts.map((part) => renamed.get(part) ?? part) } : area);
  }
  return {
    settings: { plans: { ...settings.plans, ...plans }, areas: Object.fromEntries(areas) },
    renamed: Object.fromEntries(renamed),
    revision,
  };
}

/**
 * @param {object} props
 * @param {{ message: string }} [props.refusal]
 * @param {boolean} props.dirty
 * @param {boolean} [props.saved]
 * @param {() => void} props.onSave
 * @param {import("../../lib/html.js").Children} [props.children] more buttons
 */
export const SaveRow = ({ refusal, dirty, saved, onSave, children }) => html`
  <div class="save-bar">
    <div class="stack">
      ${refusal ? html`<${Problem} refusal=${refusal} />` : html`<span role="status" class=${dirty ? "hint" : "saved"}>${dirty ? "Unsaved changes" : saved && "Saved. It is in use now."}</span>`}
    </div>
    <div class="actions">${children}<button type="button" class="primary" onClick=${onSave}>Save</button></div>
  </div>`;
