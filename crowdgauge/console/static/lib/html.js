// Templates. A value in one becomes text or an attribute, and is never parsed, so names stay text.

import htm from "htm";
import { h } from "preact";

export const html = htm.bind(h);

/** @typedef {import("preact").ComponentChildren} Children */

/** @param {...(string | false | null | undefined)} names */
export const classes = (...names) => names.filter(Boolean).join(" ");

/** @param {number} width @param {number} height */
export const sized = (width, height) => ({ width: `${width}px`, height: `${height}px` });
