// The site's name and time zone.

import { useState } from "preact/hooks";
import { Dialog } from "../../components/dialog.js";
import { Choice, Field } from "../../components/fields.js";
import { post } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { useSite } from "../../lib/site.js";

/** @param {{ onClose: () => void }} props */
function SiteSettings({ onClose }) {
  const { site, refresh } = useSite();
  const [name, setName] = useState(site.name);
  const [timezone, setTimezone] = useState(site.timezone ?? Intl.DateTimeFormat().resolvedOptions().timeZone);
  const zones = [...new Set([...Intl.supportedValuesOf("timeZone"), timezone])].map((zone) => [zone, zone]);
  return html`
    <${Dialog} title="Site settings" confirm="Save" onClose=${onClose}
      action=${() => post("site-settings", {}, { name, timezone }).then(refresh)}>
      <${Field} label="Site name" required maxlength="100" value=${name} onChange=${setName} />
      <${Choice} label="Time zone" options=${zones} value=${timezone} onChange=${setTimezone} />
      <p class="hint">Schedules follow this time zone, and the console shows its times.</p>
    <//>`;
}

export function SiteSettingsButton() {
  const [open, setOpen] = useState(false);
  return html`
    <button type="button" onClick=${() => setOpen(true)}>Site settings</button>
    ${open && html`<${SiteSettings} onClose=${() => setOpen(false)} />`}`;
}
