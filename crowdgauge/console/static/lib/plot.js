// What the charts share: a uPlot that lives as long as its component, and the style sheet's colours.

import { useLayoutEffect, useRef } from "preact/hooks";
import uPlot from "uplot";
import { useSize } from "./hooks.js";

/** @param {string} name */
export const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

export const axisStyle = () => ({ stroke: colour("muted"), font: "11px Inter, sans-serif", ticks: { show: false } });

/**
 * The plot goes into the element that is given `ref`, and follows its width.
 * @template Props
 * @param {Props} props @param {(latest: { current: Props }) => uPlot.Options} options @param {uPlot.AlignedData} first
 */
export function usePlot(props, options, first) {
  const ref = useRef(/** @type {HTMLElement | null} */ (null));
  const plot = useRef(/** @type {uPlot | null} */ (null));
  const latest = useRef(props);
  latest.current = props;
  const [width] = useSize(ref);
  useLayoutEffect(() => {
    plot.current = new uPlot(options(latest), first, ref.current ?? undefined);
    return () => plot.current?.destroy();
  }, []);
  useLayoutEffect(() => plot.current?.setSize({ width, height: plot.current.height }), [width]);
  return { ref, plot, width };
}
