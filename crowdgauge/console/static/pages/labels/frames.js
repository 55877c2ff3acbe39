// Every kept frame, so that any of them can be found again, to label, correct or delete.

import { useState } from "preact/hooks";
import { Choice } from "../../components/fields.js";
import { Empty, Loading, Note, Tabs, Title } from "../../components/page.js";
import { apiUrl, get } from "../../lib/api.js";
import { capitalised, counted, dateTime } from "../../lib/format.js";
import { useResource } from "../../lib/hooks.js";
import { html } from "../../lib/html.js";
import { link } from "../../lib/router.js";
import { useSite } from "../../lib/site.js";
import { HarvestButton } from "./harvest.js";

const PAGE = 48;

/** @param {{ frame: import("../../lib/api-types.d.ts").FrameSummary }} props */
const Thumbnail = ({ frame }) => html`
  <a class="tile" href=${link("label", frame.id)}>
    <img class="thumbnail" loading="lazy" alt="" src=${apiUrl("frames/picture", { id: frame.id, small: true })} />
    <div class="caption">
      <div><strong>${frame.camera}</strong><small>${dateTime(frame.time, "short")}</small></div>
      ${frame.heads !== undefined && html`<span class="badge plain">${counted(frame.heads, "head")}</span>`}
    </div>
  </a>`;

/** @param {{ query: URLSearchParams }} props */
export function FramesPage({ query }) {
  const { site } = useSite();
  const [view, setView] = useState({ state: query.get("state") ?? "waiting", camera: "", offset: 0 });
  const load = () => get("frames", { ...view, limit: PAGE });
  const { data, refusal } = useResource(load, view, { everyMs: 5000, revision: site.config_revision });
  const states = /** @type {const} */ (["waiting", "labelled", "skipped"]);
  const tabs = states.map((state) => [
    state,
    html`${capitalised(state)} <span class="count">${data?.counts[state]}</span>`,
  ]);
  const cameras = [
    ["", "All cameras"],
    ...(data?.cameras ?? [view.camera]).filter(Boolean).map((name) => [name, name]),
  ];
  /** @param {string} text @param {number} by */
  const pager = (text, by) =>
    html`<button type="button" onClick=${() => setView({ ...view, offset: view.offset + by })}>${text}</button>`;
  return html`
    <${Title} title="Labels" note="Labelled frames show how wrong the counter is, and teach it your cameras.">
      ${data && site.editable && html`<${HarvestButton} on=${data.harvest} />`}
      <a class="button primary" href=${link("label")}>Start labelling</a>
    <//>
    <div class="actions">
      <${Tabs} label="Frames" options=${tabs} value=${view.state} onChange=${(/** @type {string} */ state) => setView({ ...view, state, offset: 0 })} />
      <${Choice} bare label="Camera" options=${cameras} value=${view.camera} onChange=${(/** @type {string} */ camera) => setView({ ...view, camera, offset: 0 })} />
    </div>
    ${data?.problem && html`<${Note} kind="warning">No frames are being kept: ${data.problem}.<//>`}
    ${!data && html`<${Loading} refusal=${refusal} />`}
    ${data?.frames.length === 0 && html`<${Empty} title="No ${view.state} frames">${data.harvest ? "More are kept as the cameras see new things." : "No frames are being kept."}<//>`}
    <div class="wall small">${data?.frames.map((frame) => html`<${Thumbnail} key=${frame.id} frame=${frame} />`)}</div>
    <div class="actions">${view.offset > 0 && pager("Previous", -PAGE)}${data?.more && pager("Next", PAGE)}</div>`;
}
