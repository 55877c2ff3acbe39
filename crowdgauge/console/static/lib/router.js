// Addresses of the form #/page/name?query, and the question that is asked before unsaved work is left.

import { useLayoutEffect, useState } from "preact/hooks";

/** @typedef {{ page: string, name: string, query: URLSearchParams }} Route */

const LEAVE = "Leave this page? Your changes are not saved.";
let unsaved = false;

/** @param {string} page @param {string} name @param {Record<string, string>} query */
export function link(page, name = "", query = {}) {
  const search = String(new URLSearchParams(Object.entries(query).filter(([, value]) => value)));
  return `#/${page}${name && `/${encodeURIComponent(name)}`}${search && `?${search}`}`;
}

/** For after a save: nothing is asked. @param {string} address */
export function go(address) {
  unsaved = false;
  location.hash = address;
}

/** @param {string} text */
function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text; // typed by hand, such as 100%
  }
}

/** @returns {Route} */
function current() {
  const [, page = "", name = "", search = ""] = location.hash.match(/^#\/?([^/?]*)\/?([^?]*)\??(.*)/) ?? [];
  return { page, name: decoded(name), query: new URLSearchParams(search) };
}

export function useRoute() {
  const [route, setRoute] = useState(current);
  useLayoutEffect(() => {
    /** @param {HashChangeEvent} event */
    const follow = (event) => {
      if (unsaved && !confirm(LEAVE)) return history.pushState(null, "", event.oldURL);
      setRoute(current());
      scrollTo(0, 0);
    };
    addEventListener("hashchange", follow);
    addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
  }, []);
  return route;
}

/** @param {boolean} dirty */
export function useLeaveGuard(dirty) {
  useLayoutEffect(() => {
    unsaved = dirty;
    return () => {
      unsaved = false;
    };
  }, [dirty]);
}
