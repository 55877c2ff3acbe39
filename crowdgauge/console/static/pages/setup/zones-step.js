// The zones, one of which is open: its corners have handles, and its form shows.

import { Choice, Field } from "../../components/fields.js";
import { Note, Panel } from "../../components/page.js";
import { sentence } from "../../lib/format.js";
import { classes, html } from "../../lib/html.js";
import { WHOLE_PICTURE } from "../../lib/zones.js";
import { TriedPlace } from "../history/limit-trial.js";
import { SAVED } from "./draft.js";
import { describeLimits, KINDS, LimitsForm } from "./limits-form.js";

/** @import { Alerts, Zone } from "./draft.js" */
/** @import { Setup } from "./setup.js" */

/** @param {{ setup: Setup, id: string, name: string, title: string, alerts: Alerts, children: import("../../lib/html.js").Children }} props */
function Card({ setup: { camera, selected, select, checked }, id, name, title, alerts, children }) {
  const area = checked?.areas.find((each) => each.zone === name.trim())?.area_m2;
  const saved = { camera: camera.camera, zone: id.replace(SAVED, "") };
  const open = selected === id;
  return html`
    <fieldset class=${classes("zone-card", open && "open")} aria-label=${title}>
      <button type="button" class="zone-heading" aria-expanded=${open} onClick=${() => select(open ? "" : id)}>
        <strong>${title}</strong><span class="area">${area !== undefined && `${area.toFixed(1)} m²`}</span>
        <small>${describeLimits(alerts)}</small>
      </button>
      ${open && html`<${TriedPlace.Provider} value=${saved}><div class="stack">${children}</div><//>`}
    </fieldset>`;
}

/** @param {{ setup: Setup, id: string }} props */
function ZoneForm({ setup, id }) {
  const { [id]: zone, ...others } = setup.draft.zones;
  const field = `zones.${zone.name.trim()}`;
  /** @param {Partial<Zone>} part @param {string} [gesture] */
  const edit = (part, gesture) =>
    setup.change({ zones: { ...setup.draft.zones, [id]: { ...zone, ...part } } }, gesture);
  return html`
    <${Card} setup=${setup} id=${id} name=${zone.name} title=${zone.name} alerts=${zone.alerts}>
      <div class="fields">
        <${Field} label="Zone name" maxlength="100" data-field=${field} value=${zone.name} onChange=${(/** @type {string} */ name) => edit({ name }, id)} />
        <${Choice} label="Kind" options=${KINDS} value=${zone.kind ?? "walkway"} onChange=${(/** @type {string} */ kind) => edit({ kind })} />
      </div>
      <${LimitsForm} alerts=${zone.alerts} field="${field}.alerts" onChange=${(/** @type {Alerts} */ alerts, /** @type {string} */ gesture) => edit({ alerts }, gesture)} />
      <div class="actions apart">
        <small>Drawn ${zone.outline.plane ? "on the floor" : "in the picture"}</small>
        <button type="button" onClick=${() => setup.change({ zones: others })}>Remove zone</button>
      </div>
    <//>`;
}

/** @param {{ setup: Setup }} props */
export function ZonesStep({ setup }) {
  const { draft, change, startSketch, solved, checked } = setup;
  return html`
    <${Panel} title="Zones and limits">
      <div class="actions">
        <button type="button" disabled=${!solved} onClick=${() => startSketch("floor")}>Draw on the floor</button>
        <button type="button" onClick=${() => startSketch("polygon")}>Draw in the picture</button>
      </div>
      ${!draft.calibration.points.length && html`<p class="hint">Floor zones and limits per m² need a calibration.</p>`}
      ${Object.keys(draft.zones).map((id) => html`<${ZoneForm} key=${id} setup=${setup} id=${id} />`)}
      <${Card} setup=${setup} id=${WHOLE_PICTURE} name=${WHOLE_PICTURE} title="whole picture" alerts=${draft.alerts}>
        <${LimitsForm} alerts=${draft.alerts} field="alerts" onChange=${(/** @type {Alerts} */ alerts, /** @type {string} */ gesture) => change({ alerts }, gesture)} />
      <//>
      ${checked?.doubts.map((doubt) => html`<${Note}>${sentence(doubt)}<//>`)}
    <//>`;
}
