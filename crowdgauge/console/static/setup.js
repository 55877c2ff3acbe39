// Setting a camera up by clicking on its picture: calibration, zones, masks and limits.

import { request, submitting } from "./api.js";
import { button, cameraLink, field, h, show } from "./dom.js";
import { dot, label, livePicture, shape, topCorner } from "./picture.js";
import { limitsForm, pointsForm, zoneForm } from "./setup-forms.js";
import { turned } from "./turning.js";

const round = (value, digits) => +value.toFixed(digits);

const flatView = ({ too_flat_beyond: metres }) =>
  `Beyond ${Math.round(metres)} m from the camera, the view is too flat to tell 3 people per m² from 5, so a dense crowd there may alert early.`;

function transform(matrix, [x, y]) {
  const [u, v, w] = matrix.map(([a, b, c]) => a * x + b * y + c);
  return w > 0 ? [u / w, v / w] : null;
}

export function setupPage(name) {
  const picture = livePicture(name, { heat: false });
  const [prompt, side] = [h("div", { class: "prompt" }), h("div", { class: "stack" })];
  const error = h("p", { class: "error", role: "alert" });
  const inputs = Object.fromEntries(["width", "depth", "height"].map((key) => [key, h("input", { type: "number", step: "any", min: 0 })]));
  const zoneName = h("input", { maxlength: 100, placeholder: "stairhead" });
  let [settings, revision, size, solved, drawing, dragged] = [null, null, null, null, null, null];

  const toFloor = (point) => transform(solved.picture_to_floor, point)?.map((metres) => round(metres, 2));
  const toPicture = (point) => transform(solved.floor_to_picture, point);

  async function solve() {
    [solved, error.textContent] = [null, ""];
    if (settings.calibration) {
      solved = await request("calibration", {}, settings.calibration).catch((refusal) => void (error.textContent = refusal.message));
    }
    draw();
  }

  function handles(points, shown, convert, dropped) {
    const grab = (index) => () => (dragged = { move: (point) => (points[index] = convert(point) ?? points[index]), dropped });
    return shown.map((point, index) => dot(point, { class: "handle", onpointerdown: grab(index) }));
  }

  function draw() {
    const outline = (points, shown, kind, convert = (point) => point) => [shape("polygon", shown, kind), handles(points, shown, convert)];
    const zones = Object.entries(settings.zones).map(([title, zone]) => {
      const shown = zone.polygon ?? (solved && zone.floor.map(toPicture));
      return shown?.every(Boolean) && [outline(zone.polygon ?? zone.floor, shown, "zone plain", zone.floor ? toFloor : undefined), label(topCorner(shown), title)];
    });
    const marks = settings.calibration?.points.map((point, index) => [
      dot(point.image, { class: "handle mark", onpointerdown: () => (dragged = { move: (to) => (point.image = to), dropped: solve }) }),
      label(point.image, `${index + 1}`),
    ]);
    show(picture.layer,
      solved?.grid.map((line) => shape("polyline", line, "grid")),
      solved?.people.map(([feet, head]) => [shape("polyline", [feet, head], "person"), dot(head, { class: "person", r: 6 })]),
      settings.masks.map((mask) => outline(mask, mask, "mask")), zones, marks,
      drawing && [shape("polyline", drawing.points, "draft"), drawing.points.map((point) => dot(point, { class: "draft", r: 4 }))]);
    picture.element.classList.toggle("drawing", Boolean(drawing));
    show(prompt, drawing
      ? [drawing.hint, !drawing.corners && button("Finish", finish, "primary"), button("Cancel", () => ((drawing = null), draw()))]
      : solved ? `Grid squares are 1 m, and the markers are as tall as a person. Drag any point to adjust it. ${flatView(solved)}` : "Drag any point to adjust it.");
  }

  function start(missing, hint, done, corners) {
    error.textContent = missing || "";
    if (!missing) drawing = { hint, done, corners, points: [] };
    draw();
  }

  function finish() {
    if (drawing.points.length < 3) return void (error.textContent = "Click at least three corners.");
    const { done, points } = drawing;
    [drawing, error.textContent] = [null, ""];
    done(points);
    showForms();
  }

  function calibrate() {
    const [width, depth, height] = Object.values(inputs).map((input) => input.valueAsNumber);
    const missing = (!size && "Wait for the camera's picture.") || (!(width > 0 && depth > 0 && height > 0) && "First give the two sides and the camera's height.");
    start(missing, "Click the rectangle's corners on the floor: near left, near right, far right, far left.", (points) => {
      const floor = [[0, 0], [width, 0], [width, depth], [0, depth]];
      const before = solved;
      settings.calibration = { size, height, points: points.map((image, index) => ({ image, floor: floor[index] })) };
      solve().then(() => before && solved && keepZonesInPlace(before));
    }, 4);
  }

  // A new rectangle has a new origin; without this, floor zones would slide to another part of the hall.
  function keepZonesInPlace(before) {
    for (const zone of Object.values(settings.zones).filter((each) => each.floor)) {
      zone.floor = zone.floor.map((corner) => toFloor(transform(before.floor_to_picture, corner) ?? [NaN, NaN]) ?? corner);
    }
    draw();
  }

  function addZone(onFloor) {
    const title = zoneName.value.trim();
    const missing = (!title && "First name the zone.") || (Object.hasOwn(settings.zones, title) && "That name is taken.") || (onFloor && !solved && "A floor zone needs a calibration.");
    start(missing, onFloor ? "Click around the floor on which people stand." : "Click around the heads to count.", (points) => {
      if (onFloor && !points.every(toFloor)) return void (error.textContent = "A corner lies above the horizon.");
      settings.zones[title] = onFloor ? { floor: points.map(toFloor) } : { polygon: points };
      zoneName.value = "";
    });
  }

  function showForms() {
    const panel = (title, ...content) => h("section", { class: "panel" }, h("h2", {}, title), content);
    const removing = (remove) => () => (remove(), showForms());
    show(side,
      panel("Orientation",
        h("p", { class: "hint" }, "People must stand upright in the picture. Turning it saves at once, and turns what is drawn with it."),
        h("div", { class: "actions" }, [[270, "Turn left"], [180, "Turn over"], [90, "Turn right"]].map(([degrees, text]) => button(text, () => turn(degrees))))),
      panel("1. Calibration",
        h("p", { class: "hint" }, "For people per m², mark a large rectangle on the floor whose sides you know."),
        h("div", { class: "actions" }, field("Near side, m", inputs.width), field("Depth, m", inputs.depth), field("Camera up, m", inputs.height)),
        h("div", { class: "actions" }, button("Mark the rectangle", calibrate),
          settings.calibration && button("Remove calibration", removing(() => (delete settings.calibration, solve())))),
        settings.calibration && pointsForm(settings.calibration, solve)),
      panel("2. Zones and limits",
        h("fieldset", { "aria-label": "whole picture" }, h("strong", {}, "whole picture"), limitsForm(settings)),
        Object.entries(settings.zones).map(([title, zone]) => zoneForm(title, zone, removing(() => delete settings.zones[title]))),
        h("div", { class: "actions" }, field("New zone", zoneName), button("Draw on the floor", () => addZone(true)), button("Draw in the picture", () => addZone(false)))),
      panel("3. Masks",
        h("p", { class: "hint" }, "Cover posters, screens and mirrors, so that the people in them are not counted."),
        h("div", { class: "actions" },
          button("Draw a mask", () => start(null, "Click around what to leave out.", (points) => settings.masks.push(points))),
          settings.masks.map((_, index) => button(`Remove mask ${index + 1}`, removing(() => settings.masks.splice(index, 1)))))));
    draw();
  }

  function pointOf(event) {
    const box = picture.element.getBoundingClientRect();
    return [(event.clientX - box.x) / box.width, (event.clientY - box.y) / box.height].map((share) => round(Math.min(Math.max(share, 0), 1), 4));
  }
  picture.element.onpointerdown = (event) => {
    if (dragged) return picture.element.setPointerCapture(event.pointerId);
    if (!drawing) return;
    if (drawing.points.push(pointOf(event)) === drawing.corners) finish();
    draw();
  };
  picture.element.onpointermove = (event) => dragged && (dragged.move(pointOf(event)), draw());
  picture.element.onpointerup = () => (dragged?.dropped?.(), (dragged = null));

  async function save() {
    if (drawing) throw new Error("Finish or cancel the drawing first.");
    await request("settings", { camera: name }, { settings, revision });
    location.hash = cameraLink(name);
  }

  async function load() {
    const stored = await request("settings", { camera: name });
    [settings, revision] = [{ zones: {}, masks: [], ...stored.settings }, stored.revision];
    showForms();
    await solve();
  }

  const report = (refusal) => (error.textContent = refusal.message);
  const turn = (degrees) => request("settings", { camera: name }, { settings: turned(settings, degrees), revision }).then(load).catch(report);
  load().catch(report);

  function update(site) {
    const camera = site.cameras.find((each) => each.camera === name);
    size = camera?.size;
    if (camera) picture.update(camera);
  }
  const element = h("form", { onsubmit: submitting(save) },
    h("div", { class: "title" }, h("h1", {}, `Set up ${name}`), h("span"), h("a", { class: "button", href: cameraLink(name) }, "Cancel"), h("button", { class: "primary" }, "Save")),
    h("div", { class: "split" }, h("div", { class: "stack sticky" }, h("div", { class: "framed" }, picture.element), prompt, error), side));
  return { element, update };
}
