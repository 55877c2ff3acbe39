// A ranked list that holds still while someone is using it, so that a click lands on what it was aimed at.

import { useLayoutEffect, useRef } from "preact/hooks";

const HOLD_MS = 4000; // after the last movement: a mouse that is left lying on the list must not freeze it

/**
 * Spread `listeners` on the list's element.
 * @template {{ key: string }} Item @param {Item[]} ranked
 */
export function useSteadyOrder(ranked) {
  const usedAt = useRef(Number.NEGATIVE_INFINITY);
  const places = useRef(new Map());
  const held = performance.now() - usedAt.current < HOLD_MS;
  /** @param {Item} item */
  const place = (item) => places.current.get(item.key) ?? places.current.size;
  const items = held ? ranked.toSorted((a, b) => place(a) - place(b)) : ranked;
  places.current = new Map(items.map((item, index) => [item.key, index]));

  const focused = document.activeElement;
  useLayoutEffect(() => {
    // Moving an element within the page takes the focus from it.
    const lost = focused !== document.body && document.activeElement === document.body;
    if (lost && focused instanceof HTMLElement) focused.focus({ preventScroll: true });
  });

  const use = () => {
    usedAt.current = performance.now();
  };
  return { items, listeners: { onPointerMove: use, onPointerDown: use, onKeyUp: use } };
}
