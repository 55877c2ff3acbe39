// Setting up an area that is a sum of other areas and of cameras' zones.

import { useState } from "preact/hooks";
import { Dialog } from "../../components/dialog.js";
import { Check, Field } from "../../components/fields.js";
import { Loading, Panel, Title } from "../../components/page.js";
import { post, Refusal } from "../../lib/api.js";
import { useAction } from "../../lib/hooks.js";
import { html } from "../../lib/html.js";
import { go, link, useLeaveGuard } from "../../lib/router.js";
import { same } from "../../lib/same.js";
import { useSite } from "../../lib/site.js";
import { zoneTitle } from "../../lib/zones.js";
import { TriedPlace } from "../history/limit-trial.js";
import { alertsFrom, alertsTo, filled } from "../setup/draft.js";
import { LimitsForm } from "../setup/limits-form.js";
import { requestOf, SaveRow, useStoredPlaces } from "./saving.js";

/** @import { StoredPlaces } from "../../lib/api-types.d.ts" */
/** @import { Alerts } from "../setup/draft.js" */
/** @typedef {{ name: string, areas: string[], zones: Record<string, string[]>, alerts: Alerts }} Sum */

const MAX_CHOICES = 60;

/** @param {string[]} names @param {string} name @param {boolean} chosen */
const toggled = (names, name, chosen) => (chosen ? [...names, name] : names.filter((each) => each !== name));

/** @param {{ was: string, sum: Sum, edit: (part: Partial<Sum>) => void }} props */
function Parts({ was, sum, edit }) {
  const { site } = useSite();
  const [search, setSearch] = useState("");
  const areas = site.areas
    .filter((area) => area.name !== was)
    .map(({ name }) => ({
      label: name,
      checked: sum.areas.includes(name),
      onChange: (/** @type {boolean} */ on) => edit({ areas: toggled(sum.areas, name, on) }),
    }));
  const zones = site.cameras.flatMap(({ camera, zones }) => {
    const chosen = Object.hasOwn(sum.zones, camera) ? sum.zones[camera] : [];
    return zones.map(({ name }) => ({
      label: `${camera} · ${zoneTitle(name)}`,
      checked: chosen.includes(name),
      onChange: (/** @type {boolean} */ on) => edit({ zones: { ...sum.zones, [camera]: toggled(chosen, name, on) } }),
    }));
  });
  const all = [...areas, ...zones];
  const found = new Set(
    all.filter(({ label }) => label.toLowerCase().includes(search.toLowerCase())).slice(0, MAX_CHOICES),
  );
  return html`
    <${Panel} title="Parts">
      <p class="hint">They must not overlap. Cameras that see the same floor belong on a plan, under one area.</p>
      ${all.length > MAX_CHOICES && html`<${Field} label="Find a part" type="search" value=${search} onChange=${setSearch} />`}
      ${all.map((part) => (part.checked || found.has(part)) && html`<${Check} key=${part.label} ...${part} />`)}
    <//>`;
}

/** @param {{ was: string, stored: StoredPlaces }} props */
function Editor({ was, stored }) {
  const { refresh } = useSite();
  const { areas = [], zones = {}, alerts, ...more } = was ? stored.settings.areas[was] : /** @type {any} */ ({});
  const listed = Object.fromEntries(Object.entries(zones).map(([camera, names]) => [camera, [names].flat()]));
  /** @type {Sum} */
  const first = { name: was, areas: [areas].flat(), zones: listed, alerts: alertsFrom(alerts) };
  const [sum, setSum] = useState(first);
  const [removing, setRemoving] = useState(false);
  const action = useAction();
  useLeaveGuard(!same(sum, first));
  /** @param {Partial<Sum>} part */
  const edit = (part) => setSum({ ...sum, ...part });

  /** @param {{ name?: string, settings?: object }} change */
  async function store(change) {
    await post("places", {}, requestOf(stored, {}, [{ was, ...change }]));
    await refresh();
    go(change.name ? link("area", change.name) : link("plans"));
  }
  async function save() {
    const parts = filled({ areas: sum.areas, zones: filled(sum.zones) });
    if (!Object.keys(parts).length) throw new Refusal("Choose its parts.");
    await store({ name: sum.name.trim(), settings: filled({ ...parts, ...more, alerts: alertsTo(sum.alerts) }) });
  }
  return html`
    <div class="split even">
      <${Parts} was=${was} sum=${sum} edit=${edit} />
      <${Panel} title="Name and limits">
        <${Field} label="Name" maxlength="100" value=${sum.name} onChange=${(/** @type {string} */ name) => edit({ name })} />
        <${TriedPlace.Provider} value=${was ? { area: was } : undefined}>
          <${LimitsForm} alerts=${sum.alerts} field="alerts" onChange=${(/** @type {Alerts} */ alerts) => edit({ alerts })} />
        <//>
      <//>
    </div>
    <${SaveRow} refusal=${action.refusal} dirty=${!same(sum, first)} onSave=${() => action.run(save)}>
      ${was && html`<button type="button" onClick=${() => setRemoving(true)}>Remove sum</button>`}
    <//>
    ${removing && html`<${Dialog} title="Remove ${was}?" confirm="Remove" danger action=${() => store({})} onClose=${() => setRemoving(false)}>Its parts stay. An alert of its own is withdrawn.<//>`}`;
}

/** @param {{ name: string }} props */
export function SumPage({ name }) {
  const { data, refusal } = useStoredPlaces();
  const isSum = !name || (data && Object.hasOwn(data.settings.areas, name) && !data.settings.areas[name].plan);
  return html`
    <${Title} title=${name ? `Set up ${name}` : "Add a sum"} />
    ${data && isSum ? html`<${Editor} was=${name} stored=${data} />` : html`<${Loading} refusal=${data ? { message: "There is no such sum." } : refusal} />`}`;
}
