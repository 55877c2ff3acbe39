// The state of the whole site, fetched each second. When it cannot be, nothing is known, and nothing stays green.

import { createContext } from "preact";
import { useContext, useEffect, useMemo, useState } from "preact/hooks";
import { asRefusal, get } from "./api.js";
import { setTimeZone } from "./format.js";

/** @import { SiteState, ZoneView } from "./api-types.d.ts" */
/** @import { Refusal } from "./api.js" */
/** @typedef {SiteState & { disconnected?: boolean }} Site */

const FRESH_MS = 5000;
export const DISCONNECTED = "disconnected";

export const SiteContext = createContext(/** @type {{ site: Site, refresh: () => Promise<void> }} */ ({}));
export const useSite = () => useContext(SiteContext);

/** @param {ZoneView} zone */
const unmeasured = ({ name, rank, level, alert_id, since, acknowledgement, limits }) => ({
  ...{ name, rank, level, alert_id, since, acknowledgement, measured: false },
  limits: limits.map((limit) => ({ ...limit, value: undefined })),
});

/** Alerts stand, and every figure goes. @param {Site} site @returns {Site} */
function blinded(site) {
  const detail = "the console has lost its server";
  const cameras = site.cameras.map((camera) => ({
    ...camera,
    reason: DISCONNECTED,
    detail,
    true_people: undefined,
    zones: camera.zones.map(unmeasured),
  }));
  const areas = site.areas.map(({ plan, parts, cameras, ...area }) => ({
    ...unmeasured(area),
    plan,
    parts,
    cameras,
    detail,
  }));
  return { ...site, cameras, areas, disconnected: true };
}

export function usePolledSite() {
  const [state, setState] = useState(/** @type {{ site?: Site, refusal?: Refusal }} */ ({}));
  const poller = useMemo(() => {
    let [asked, shown, waiting, freshUntil] = [0, 0, 0, Number.POSITIVE_INFINITY];
    /** @param {Refusal} [refusal] */
    const lose = (refusal) => setState(({ site }) => ({ site: site && blinded(site), refusal }));

    async function refresh() {
      const [number, began] = [++asked, Date.now()];
      waiting++;
      const answer = await get("site", {}, FRESH_MS).catch(asRefusal);
      waiting--;
      if (number < shown) return;
      shown = number;
      freshUntil = answer instanceof Error ? Number.POSITIVE_INFINITY : began + FRESH_MS;
      if (answer instanceof Error) return lose(answer);
      setTimeZone(answer.timezone);
      setState({ site: answer });
    }

    function tick() {
      if (Date.now() > freshUntil) lose(); // the wall clock, since it also runs while a laptop sleeps
      if (!waiting) refresh();
    }
    return { refresh, tick };
  }, []);

  useEffect(() => {
    new Worker(new URL("ticker.js", import.meta.url)).onmessage = poller.tick;
    document.addEventListener("visibilitychange", poller.tick);
    poller.tick();
  }, [poller]);
  return { ...state, refresh: poller.refresh };
}
