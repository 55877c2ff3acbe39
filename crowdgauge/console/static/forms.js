// Signing in, adding a camera, and acknowledging an alert.

import { request, submitting } from "./api.js";
import { cameraLink, field, h } from "./dom.js";

const form = (title, action, label, ...fields) =>
  h("form", { class: "panel narrow", onsubmit: submitting(action) },
    h("h2", {}, title), fields, h("p", { class: "error", role: "alert" }), h("button", { class: "primary" }, label));

export function signInPage(refusal) {
  const token = h("input", { name: "token", type: "password", required: true, autocomplete: "current-password" });
  const element = refusal.status === 401
    ? form("Sign in", (values) => request("login", {}, values), "Sign in", field("Viewer or admin token", token))
    : h("p", { class: "panel narrow" }, refusal.message);
  return { element, locked: true };
}

export function addCameraPage() {
  async function add(values) {
    await request("cameras", {}, values);
    location.hash = cameraLink(values.name.trim(), "setup");
  }
  const element = form("Add a camera", add, "Add",
    field("Name", h("input", { name: "name", required: true, maxlength: 100, placeholder: "platform-4" })),
    field("Stream address", h("input", { name: "url", required: true, placeholder: "rtsp://192.0.2.31/Streaming/Channels/101" })),
    field("User name", h("input", { name: "username", autocomplete: "off" })),
    field("Password", h("input", { name: "password", type: "password", autocomplete: "new-password" })),
    h("p", { class: "hint" }, "Leave the login empty to use the config's default. One typed here is saved in the config file."));
  return { element };
}

export function acknowledge(id) {
  const dialog = document.getElementById("acknowledge");
  const fields = dialog.querySelector("form");
  fields.querySelector(".error").textContent = "";
  fields.elements.cancel.onclick = () => dialog.close();
  fields.onsubmit = submitting(async ({ who }) => {
    await request("acknowledge", {}, { id, who });
    dialog.close();
  });
  dialog.showModal();
}
