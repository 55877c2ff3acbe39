// Uploading a plan's drawing. The browser makes it small enough for any proxy, whatever format it came in.

import { post, Refusal } from "../../lib/api.js";
import { html } from "../../lib/html.js";

const MAX_SIDE = 4096;
const MAX_CHARACTERS = 950_000; // a request may have 1 MB
const SHRINK = 0.8;

/** @param {File} file */
async function decoded(file) {
  const image = new Image();
  image.src = URL.createObjectURL(file);
  try {
    await image.decode();
    return image;
  } catch {
    throw new Refusal(
      "That file is no picture. Give a PNG, JPEG, WebP or SVG file; export a PDF or a CAD drawing as one first.",
    );
  } finally {
    URL.revokeObjectURL(image.src);
  }
}

/** @param {HTMLImageElement} image @param {number} side the longer one */
function painted(image, side) {
  const scale = side / Math.max(image.width, image.height);
  const size = { width: Math.ceil(image.width * scale), height: Math.ceil(image.height * scale) };
  const canvas = Object.assign(document.createElement("canvas"), size);
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  Object.assign(context, { fillStyle: "white", imageSmoothingQuality: "high" });
  context.fillRect(0, 0, size.width, size.height);
  context.drawImage(image, 0, 0, size.width, size.height);
  return canvas;
}

/** Its name in the config. @param {File} file */
export async function uploadDrawing(file) {
  const image = await decoded(file);
  const natural = file.type === "image/svg+xml" ? MAX_SIDE : Math.max(image.width, image.height);
  for (let side = Math.min(natural, MAX_SIDE); ; side *= SHRINK) {
    const canvas = painted(image, side);
    for (const type of ["image/png", "image/webp", "image/jpeg"]) {
      const content = canvas.toDataURL(type, 0.8).split(",")[1];
      if (content.length <= MAX_CHARACTERS) return (await post("places/drawing", {}, { content })).image;
    }
  }
}

/** @param {{ label: string, hint?: string, onChange: (file: File | undefined) => void }} props */
export const DrawingField = ({ label, hint, onChange }) => html`
  <div class="field">
    <label>
      <span>${label}</span>
      <input type="file" accept="image/*" onChange=${(/** @type {{ currentTarget: HTMLInputElement }} */ event) => onChange(event.currentTarget.files?.[0])} />
    </label>
    ${hint && html`<small>${hint}</small>`}
  </div>`;
