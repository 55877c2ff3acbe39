// Building elements. Children are appended as nodes or text, never parsed, so names stay text.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  show(element, children);
  return element;
}

export const h = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export function show(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child !== false && child != null));
}

// Not while the pointer is down: a button that is replaced under it loses the click.
export function refresh(element, ...children) {
  if (!element.matches(":active")) show(element, children);
}

export const field = (label, input) => h("label", {}, label, input);

export const button = (label, onclick, kind = "") => h("button", { type: "button", class: kind, onclick }, label);

export const cameraLink = (name, page = "camera") => `#/${page}/${encodeURIComponent(name)}`;

export const clockTime = (seconds) => new Date(seconds * 1000).toLocaleTimeString([], { hourCycle: "h23" });
