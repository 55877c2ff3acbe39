// A picture on which heads are marked, with zoom, a keyboard cursor and undo. Coordinates are its pixels.

import { show, svg } from "./dom.js";

const MARK_PX = 6; // on the screen, at any zoom
const REACH_PX = 9;
const DRAG_PX = 4;
const MAX_ZOOM = 12;
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export function marker(url, [width, height], initial, changed) {
  const marks = svg("g");
  const element = svg("svg", { class: "marker" }, svg("image", { href: url, width, height }), marks);
  const [past, future] = [[], []];
  let [heads, zoom, corner, cursor, press] = [initial, 1, [0, 0], null, null];

  const scale = () => element.getScreenCTM()?.a || 1;
  function at(event) {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(element.getScreenCTM().inverse());
    return [x, y];
  }

  function draw() {
    corner = [clamp(corner[0], 0, width - width / zoom), clamp(corner[1], 0, height - height / zoom)];
    element.setAttribute("viewBox", [...corner, width / zoom, height / zoom].join(" "));
    const r = MARK_PX / scale();
    show(marks, heads.map(([cx, cy]) => svg("circle", { class: "head", cx, cy, r })),
      cursor && svg("path", { class: "cursor", d: `M${cursor[0] - 3 * r} ${cursor[1]}h${6 * r}m${-3 * r} ${-3 * r}v${6 * r}` }));
  }

  function become(next, keepIn) {
    if (!next) return;
    keepIn.push(heads);
    heads = next;
    draw();
    changed(heads);
  }

  function edit(next) {
    future.length = 0;
    become(next, past);
  }

  function toggle([x, y], onlyAdd) {
    const away = heads.map(([hx, hy]) => Math.hypot(hx - x, hy - y) * scale());
    const nearest = away.indexOf(Math.min(...away));
    if (!onlyAdd && away[nearest] <= REACH_PX) edit(heads.filter((_, index) => index !== nearest));
    else if (x >= 0 && y >= 0 && x <= width && y <= height) edit([...heads, [x, y]]);
  }

  const middle = () => [corner[0] + width / zoom / 2, corner[1] + height / zoom / 2];

  function zoomBy(factor, about = cursor ?? middle()) {
    const next = clamp(zoom * factor, 1, MAX_ZOOM);
    corner = corner.map((value, axis) => about[axis] - ((about[axis] - value) * zoom) / next);
    zoom = next;
    draw();
  }

  function moveCursor(step) {
    const size = [width, height];
    cursor = (cursor ?? middle()).map((value, axis) => clamp(value + step[axis] / scale(), 0, size[axis]));
    corner = corner.map((value, axis) => clamp(value, cursor[axis] - (0.9 * size[axis]) / zoom, cursor[axis] - (0.1 * size[axis]) / zoom));
    draw();
  }

  element.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoomBy(event.deltaY < 0 ? 1.25 : 0.8, at(event));
  });
  element.addEventListener("pointerdown", (event) => {
    press = event.button === 0 && { x: event.clientX, y: event.clientY, corner, dragged: false };
    element.setPointerCapture(event.pointerId);
  });
  element.addEventListener("pointermove", (event) => {
    if (!press) return;
    const moved = [event.clientX - press.x, event.clientY - press.y];
    press.dragged ||= Math.hypot(...moved) > DRAG_PX;
    if (!press.dragged) return;
    corner = press.corner.map((value, axis) => value - moved[axis] / scale());
    draw();
  });
  element.addEventListener("pointerup", (event) => {
    if (press && !press.dragged) toggle(at(event), event.shiftKey);
    press = null;
  });
  new ResizeObserver(draw).observe(element);

  return {
    element,
    heads: () => heads,
    undo: () => become(past.pop(), future),
    redo: () => become(future.pop(), past),
    clear: () => edit([]),
    hide: () => marks.classList.toggle("hidden"),
    toggleAtCursor: (onlyAdd) => (cursor ? toggle(cursor, onlyAdd) : moveCursor([0, 0])),
    moveCursor,
    zoomBy,
  };
}
