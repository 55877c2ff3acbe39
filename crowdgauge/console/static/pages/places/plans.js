// Every plan and every sum, as an installer needs them.

import { useState } from "preact/hooks";
import { Dialog } from "../../components/dialog.js";
import { Field } from "../../components/fields.js";
import { Empty, Loading, Panel, Table, Title } from "../../components/page.js";
import { post, Refusal } from "../../lib/api.js";
import { counted } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { go, link } from "../../lib/router.js";
import { useSite } from "../../lib/site.js";
import { alertsFrom } from "../setup/draft.js";
import { describeLimits } from "../setup/limits-form.js";
import { DrawingField, uploadDrawing } from "./drawing-file.js";
import { requestOf, useStoredPlaces } from "./saving.js";

/** @import { StoredPlaces } from "../../lib/api-types.d.ts" */

/** @param {{ stored: StoredPlaces, onClose: () => void }} props */
function AddPlan({ stored, onClose }) {
  const { refresh } = useSite();
  const [typed, setName] = useState("");
  const [file, setFile] = useState(/** @type {File | undefined} */ (undefined));

  async function add() {
    const name = typed.trim();
    if (Object.hasOwn(stored.settings.plans, name)) throw new Refusal(`There is already a plan named "${name}".`);
    await post("places", {}, requestOf(stored, { [name]: { image: file && (await uploadDrawing(file)) } }, []));
    await refresh();
    go(link("plan", name));
  }
  return html`
    <${Dialog} title="Add a plan" confirm="Add" action=${add} onClose=${onClose}>
      <${Field} label="Name" placeholder="level-0" value=${typed} onChange=${setName} required maxlength="100" />
      <${DrawingField} label="Drawing" hint="One floor, seen from above and to scale. With none, the plan is a bare grid." onChange=${setFile} />
    <//>`;
}

/** @param {string} page @param {string} name */
const setUp = (page, name) =>
  html`<div class="actions end"><a class="button" aria-label="Set up ${name}" href=${link(page, name)}>Set up</a></div>`;

export function PlansPage() {
  const { data, refusal } = useStoredPlaces();
  const [adding, setAdding] = useState(false);
  if (!data) return html`<${Loading} refusal=${refusal} />`;
  const areas = Object.entries(data.settings.areas);
  const plans = Object.entries(data.settings.plans).map(([name, { image, width }]) => ({
    key: name,
    cells: [
      html`<a href=${link("map", name)}>${name}</a>`,
      image ? (width ? `${width} m wide` : "its scale is missing") : "a bare grid",
      counted(areas.filter(([, area]) => area.plan === name).length, "area"),
      setUp("plan", name),
    ],
  }));
  const sums = areas
    .filter(([, area]) => !area.plan)
    .map(([name, area]) => ({
      key: name,
      cells: [
        html`<a href=${link("area", name)}>${name}</a>`,
        [area.areas ?? [], Object.keys(area.zones ?? {})].flat().join(", "),
        describeLimits(alertsFrom(area.alerts)),
        setUp("sum", name),
      ],
    }));
  return html`
    <${Title} title="Plans" note="Cameras on one plan share its floor, so its areas count each person once.">
      <a class="button" href=${link("sum")}>Add sum</a>
      <button type="button" class="primary" onClick=${() => setAdding(true)}>Add plan</button>
    <//>
    <${Panel} flush>
      ${plans.length ? html`<${Table} headings=${["Plan", "Drawing", "Areas", ""]} rows=${plans} />` : html`<${Empty} title="No plans yet">Add one for each floor of the building.<//>`}
    <//>
    ${sums.length > 0 && html`<${Panel} flush><${Table} headings=${["Sum", "Parts", "Limits", ""]} rows=${sums} /><//>`}
    ${adding && html`<${AddPlan} stored=${data} onClose=${() => setAdding(false)} />`}`;
}
