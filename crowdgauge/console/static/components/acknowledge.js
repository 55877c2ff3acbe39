// Acknowledging one alert. The dialog is tied to that alert's id, whatever happens to the list behind it.

import { createContext } from "preact";
import { useContext, useState } from "preact/hooks";
import { post } from "../lib/api.js";
import { allRows } from "../lib/areas.js";
import { amount, clockTime, unitOf } from "../lib/format.js";
import { html } from "../lib/html.js";
import { useSite } from "../lib/site.js";
import { limitInPlay, rowTitle } from "../lib/zones.js";
import { Dialog } from "./dialog.js";
import { Field } from "./fields.js";
import { Badge, Note } from "./page.js";

/** @import { Row } from "../lib/zones.js" */

const Context = createContext(/** @type {((row: Row) => void) | undefined} */ (undefined));

/** Opens the dialog. It is undefined for a user who may not acknowledge. */
export const useAcknowledge = () => useContext(Context);

/** @param {{ asked: Row, onClose: () => void }} props */
function AcknowledgeDialog({ asked, onClose }) {
  const { site, refresh } = useSite();
  const [who, setWho] = useState(sessionStorage.getItem("who") ?? "");
  const [note, setNote] = useState("");
  const now = allRows(site).find((row) => row.zone.alert_id === asked.zone.alert_id);
  const { zone, state } = now ?? asked;
  const limit = now && limitInPlay(zone);

  async function acknowledge() {
    await post("acknowledge", {}, { id: zone.alert_id, who, note });
    sessionStorage.setItem("who", who);
    await refresh();
  }
  return html`
    <${Dialog} title="Acknowledge this alert" confirm="Confirm" action=${acknowledge} onClose=${onClose}
      disabled=${!now || Boolean(zone.acknowledgement)}>
      <div class="subject ${state}">
        <${Badge} state=${state} />
        <strong>${rowTitle(asked, " · ")}</strong>
        <small>
          ${limit?.value !== undefined && `${amount(limit.value, limit.measure)} of ${limit.limit} ${unitOf(limit.measure)}, `}
          ${zone.since && `since ${clockTime(zone.since)}`}
        </small>
      </div>
      ${!now && html`<${Note} kind="warning">This alert has changed or ended. Close this, and look at the zone again.<//>`}
      ${zone.acknowledgement && html`<${Note}>${zone.acknowledgement.who} has acknowledged it.<//>`}
      ${!site.user.named && html`<${Field} label="Your name" value=${who} onChange=${setWho} required maxlength="70" />`}
      <${Field} label="Note" placeholder="optional" value=${note} onChange=${setNote} maxlength="500" />
      <p class="hint">This records that you have seen it. The alert stands until the crowd eases.</p>
    <//>`;
}

/** @param {{ children: import("../lib/html.js").Children }} props */
export function Acknowledging({ children }) {
  const { site } = useSite();
  const [asked, setAsked] = useState(/** @type {Row | undefined} */ (undefined));
  return html`
    <${Context.Provider} value=${site.user.role === "viewer" ? undefined : setAsked}>${children}<//>
    ${asked && html`<${AcknowledgeDialog} asked=${asked} onClose=${() => setAsked(undefined)} />`}`;
}
