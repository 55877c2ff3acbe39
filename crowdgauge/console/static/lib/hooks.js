// Loading, acting and measuring, as every page does them.

import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { asRefusal } from "./api.js";

/** @import { Refusal } from "./api.js" */

/**
 * What `load` gives for this `key`. An answer for another key, or one from before a failure, is never shown.
 * @template T
 * @param {() => Promise<T>} load @param {unknown} key anything that JSON can hold
 * @param {{ everyMs?: number, afterMs?: number, revision?: unknown }} timing a new `revision` loads it again, and the
 *   last answer stays meanwhile, so that no control vanishes from under the keyboard
 */
export function useResource(load, key, { everyMs, afterMs = 0, revision } = {}) {
  const wanted = JSON.stringify(key);
  const [round, setRound] = useState(0);
  const [state, setState] = useState(/** @type {{ key?: string, data?: T, refusal?: Refusal }} */ ({}));
  useEffect(() => {
    let live = true;
    let timer = setTimeout(async function fetchOnce() {
      const found = await load().then(
        (data) => ({ data }),
        (error) => ({ refusal: asRefusal(error) }),
      );
      if (!live) return;
      setState({ key: wanted, ...found });
      if (everyMs) timer = setTimeout(fetchOnce, everyMs);
    }, afterMs);
    return () => {
      live = false;
      clearTimeout(timer);
    };
  }, [wanted, round, revision]);
  const { data, refusal } = state.key === wanted ? state : {};
  return { data, refusal, reload: () => setRound((last) => last + 1) };
}

/** Runs one action at a time, and keeps its refusal. */
export function useAction() {
  const running = useRef(false);
  const [state, setState] = useState(/** @type {{ busy?: boolean, refusal?: Refusal }} */ ({}));

  /** @param {() => Promise<unknown>} action */
  async function run(action) {
    if (running.current) return;
    running.current = true;
    setState({ busy: true });
    try {
      await action();
      setState({});
    } catch (error) {
      setState({ refusal: asRefusal(error) });
    }
    running.current = false;
  }
  return { ...state, run, clear: () => setState(({ busy }) => ({ busy })) };
}

/** @param {import("preact").RefObject<HTMLElement | null>} ref @returns {[number, number]} */
export function useSize(ref) {
  const [size, setSize] = useState(/** @type {[number, number]} */ ([0, 0]));
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) => setSize([contentRect.width, contentRect.height]));
    if (ref.current) observer.observe(ref.current);
    return () => observer.disconnect();
  }, []);
  return size;
}

/** @param {import("preact").RefObject<HTMLElement | null>} ref */
export function useOnScreen(ref) {
  const [onScreen, setOnScreen] = useState(false);
  useEffect(() => {
    const observer = new IntersectionObserver((changes) => setOnScreen(Boolean(changes.at(-1)?.isIntersecting)));
    if (ref.current) observer.observe(ref.current);
    return () => observer.disconnect();
  }, []);
  return onScreen;
}
