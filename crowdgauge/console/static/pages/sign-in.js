// Signing in, by name or with a token.

import { useState } from "preact/hooks";
import { Field, submitting } from "../components/fields.js";
import { Note, Problem, Tabs } from "../components/page.js";
import { post } from "../lib/api.js";
import { useAction } from "../lib/hooks.js";
import { html } from "../lib/html.js";

/** @param {{ refusal: import("../lib/api.js").Refusal, interrupted: boolean, onSignedIn: () => Promise<void> }} props */
export function SignIn({ refusal, interrupted, onSignedIn }) {
  const [method, setMethod] = useState(refusal.field === "token" ? "token" : "name");
  const [name, setName] = useState("");
  const [password, setPassword] = useState("");
  const [token, setToken] = useState("");
  const action = useAction();
  const signIn = () =>
    action.run(async () => {
      await post("login", {}, method === "token" ? { token } : { name, password });
      await onSignedIn();
    });

  const form = html`
    ${interrupted && html`<${Note} kind="warning">You have been signed out, so this screen shows no alerts. Unsaved work is kept.<//>`}
    <${Tabs} label="Sign in with" options=${[["name", "Name and password"], ["token", "Token"]]} value=${method} onChange=${setMethod} />
    ${
      method === "token"
        ? html`<${Field} label="Viewer or admin token" type="password" required value=${token} onChange=${setToken} />`
        : html`<${Field} label="Name" autocomplete="username" autocapitalize="off" required value=${name} onChange=${setName} />
            <${Field} label="Password" type="password" autocomplete="current-password" required value=${password} onChange=${setPassword} />`
    }
    <${Problem} refusal=${action.refusal} />
    <button class="primary">Sign in</button>`;
  return html`
    <form class="sign-in panel" onSubmit=${submitting(signIn)}>
      <h1 class="brand"><img src="icon.svg" alt="" />crowdgauge</h1>
      ${refusal.status === 401 ? form : html`<${Note} kind="warning">${refusal.message}<//>`}
    </form>`;
}
