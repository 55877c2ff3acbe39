// The bar at the top of every page. It stays in sight, and so does the count of new alerts in it.

import { useEffect } from "preact/hooks";
import { useAlarm, useFlash } from "../lib/alarm.js";
import { post } from "../lib/api.js";
import { allRows } from "../lib/areas.js";
import { clockTime, counted } from "../lib/format.js";
import { useAction } from "../lib/hooks.js";
import { html } from "../lib/html.js";
import { link } from "../lib/router.js";
import { useSite } from "../lib/site.js";
import { isNew } from "../lib/zones.js";
import { PAGES } from "../pages/index.js";
import { useAcknowledge } from "./acknowledge.js";
import { Icon, IconButton } from "./icons.js";
import { Problem } from "./page.js";

/** @param {{ page: string }} props */
function Navigation({ page }) {
  const { site } = useSite();
  const pages = Object.entries(PAGES);
  const firsts = pages.filter(([, { section }], index) => section !== pages[index - 1]?.[1].section);
  useEffect(() => {
    const current = document.querySelector("nav [aria-current]");
    if (current instanceof HTMLElement) current.parentElement?.scrollTo({ left: current.offsetLeft - innerWidth / 2 });
  }, [page]);
  return html`
    <nav aria-label="Pages">
      ${firsts
        .filter(([, entry]) => !entry.closed?.(site))
        .map(
          ([name, { section }]) =>
            html`<a key=${name} href=${link(name)} aria-current=${PAGES[page]?.section === section ? "page" : undefined}>${section}</a>`,
        )}
    </nav>`;
}

function NewAlerts() {
  const { site } = useSite();
  const acknowledge = useAcknowledge();
  const rows = allRows(site).filter((row) => isNew(row.zone));
  const level = rows.some((row) => row.state === "critical") ? "critical" : "warning";
  const causes = rows.map((row) => `${row.zone.alert_id}`);
  const { silent, toggle } = useAlarm(site.disconnected ? [...causes, "disconnected"] : causes, level);
  useFlash(rows.length > 0);
  const count = counted(rows.length, "new alert");
  useEffect(() => {
    document.title = [site.disconnected && "NO CONNECTION", rows.length && count, site.name]
      .filter(Boolean)
      .join(" · ");
  });
  const open = () => (acknowledge ? acknowledge(rows[0]) : location.assign(link("")));
  return html`
    <span class="unseen" role="status">${rows.length > 0 && count}</span>
    ${rows.length > 0 && html`<button type="button" class="alarm ${level}" onClick=${open}><${Icon} name="bell" />${count}</button>`}
    <button type="button" class=${silent ? "sound silent" : "sound"} aria-label=${silent ? "Turn the sound on" : "Turn the sound off"} onClick=${toggle}>
      <${Icon} name=${silent ? "silent" : "sound"} />${silent && html`<span>Sound off</span>`}
    </button>`;
}

/** @param {{ page: string }} props */
export function Header({ page }) {
  const { site } = useSite();
  const { run, refusal } = useAction();
  const signOut = () =>
    run(async () => {
      await post("logout");
      location.reload(); // so that nothing of the site is left in the page
    });
  return html`
    <header>
      <a class="brand" href="#/"><img src="icon.svg" alt="" /><span>${site.name}</span></a>
      <${Navigation} page=${page} />
      <div class="status">
        <${NewAlerts} />
        <time>${site.disconnected ? "--:--:--" : clockTime(site.time)}</time>
        ${
          site.user.signed_in &&
          html`<span class="user">${site.user.name}<small>${site.user.role}</small></span>
            <${IconButton} icon="leave" label="Sign out" onClick=${signOut} />`
        }
      </div>
      ${site.disconnected && html`<p class="lost" role="alert">No connection to crowdgauge since ${clockTime(site.time)}. Nothing here is current.</p>`}
      <${Problem} refusal=${refusal} />
    </header>`;
}
