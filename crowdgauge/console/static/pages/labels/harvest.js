// Turning the keeping of frames on and off.

import { useState } from "preact/hooks";
import { Dialog } from "../../components/dialog.js";
import { post } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { useSite } from "../../lib/site.js";

const STARTING =
  "This stores pictures of people on the server, with each camera's masks painted over. Make sure that your site's privacy notice allows it.";
const STOPPING = "Labelled frames stay. The others are deleted when their retention time is over.";

/** @param {{ on: boolean }} props */
export function HarvestButton({ on }) {
  const { refresh } = useSite();
  const [wanted, setWanted] = useState(/** @type {boolean | undefined} */ (undefined));
  /** @param {boolean} harvest */
  const verb = (harvest) => (harvest ? "Start" : "Stop");
  async function apply() {
    await post("harvest", {}, { harvest: wanted });
    await refresh();
  }
  return html`
    <button type="button" onClick=${() => setWanted(!on)}>${verb(!on)} keeping frames</button>
    ${
      wanted !== undefined &&
      html`<${Dialog} title="${verb(wanted)} keeping frames" confirm=${verb(wanted)} action=${apply} onClose=${() => setWanted(undefined)}>
        <p>${wanted ? STARTING : STOPPING}</p>
      <//>`
    }`;
}
