// A draft's life: checked as it is typed, saved on demand, and never lost to a refusal or to someone else's save.

import { useState } from "preact/hooks";
import { useHistory } from "../../editor/history.js";
import { asRefusal, get, post } from "../../lib/api.js";
import { useAction, useResource } from "../../lib/hooks.js";
import { useLeaveGuard } from "../../lib/router.js";
import { same } from "../../lib/same.js";
import { useSite } from "../../lib/site.js";
import { calibrationTo, draftOf, settingsOf } from "./draft.js";
import { merged } from "./merge.js";

/** @import { DrawnSettings } from "../../lib/api-types.d.ts" */
/** @import { Draft } from "./draft.js" */

const TYPING_MS = 300;

/** @param {Draft} draft */
async function solve(draft) {
  const calibration = calibrationTo(draft.calibration);
  return calibration && post("calibration", {}, { calibration });
}

/** @param {string} camera @param {DrawnSettings} first */
export function useDraft(camera, first) {
  const { site, refresh } = useSite();
  const [stored, setStored] = useState(first);
  const [clashes, setClashes] = useState(/** @type {string[] | undefined} */ (undefined));
  const history = useHistory(() => draftOf(first));
  const { sketch, ...draft } = history.value;
  const dirty = !same(draft, draftOf(stored));
  useLeaveGuard(dirty || Boolean(sketch?.points.length));

  const solution = useResource(() => solve(draft), draft.calibration, { afterMs: TYPING_MS });
  const request = async () => settingsOf(draft, await solve(draft));
  const check = useResource(
    async () => post("settings/check", { camera }, await request()),
    [draft, site.config_revision],
    { afterMs: TYPING_MS },
  );
  const action = useAction();

  /** What was typed while the request was under way is kept. @param {DrawnSettings} latest @param {Draft} base */
  function rebase(latest, base) {
    setStored(latest);
    history.reset((now) => merged(base, now, draftOf(latest)).draft);
  }

  async function save() {
    try {
      const saved = await post("settings", { camera }, { ...(await request()), revision: stored.revision });
      await refresh();
      rebase(saved, draft);
      setClashes(undefined);
    } catch (error) {
      if (asRefusal(error).status !== 409) throw error;
      const theirs = await get("settings", { camera });
      rebase(theirs, draftOf(stored));
      setClashes(merged(draftOf(stored), draft, draftOf(theirs)).clashes);
    }
  }

  function discard() {
    history.change(() => draftOf(stored));
    setClashes(undefined);
  }
  const recalibrated = !same(draft.calibration, draftOf(stored).calibration);
  const doubts = async () => (recalibrated && (await solve(draft))?.doubts) || [];
  return { history, stored, dirty, saved: stored !== first, clashes, solution, check, action, doubts, save, discard };
}
