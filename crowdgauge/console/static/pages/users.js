// Who may sign in, and in which role.

import { useState } from "preact/hooks";
import { Dialog } from "../components/dialog.js";
import { Choice, Field } from "../components/fields.js";
import { Empty, Loading, Note, Panel, Table, Title } from "../components/page.js";
import { get, post } from "../lib/api.js";
import { useResource } from "../lib/hooks.js";
import { html } from "../lib/html.js";
import { useSite } from "../lib/site.js";

/** @import { UserView } from "../lib/api-types.d.ts" */

const ROLES = {
  viewer: "watches",
  operator: "watches and acknowledges",
  admin: "also sets up cameras, labels, models and users",
};

/** @param {{ user?: UserView, first: boolean, onClose: () => void }} props */
function UserDialog({ user, first, onClose }) {
  const [name, setName] = useState(user?.name ?? "");
  const [role, setRole] = useState(user?.role ?? (first ? "admin" : "operator"));
  const [password, setPassword] = useState("");
  const options = Object.entries(ROLES).map(([each, does]) => [each, `${each}: ${does}`]);
  return html`
    <${Dialog} title=${user ? `Change ${user.name}` : "Add a user"} confirm="Save" onClose=${onClose}
      action=${() => post("users", {}, { name, role, password, new: !user })}>
      ${first && html`<${Note}>Once there is a user, everyone has to sign in, you too.<//>`}
      ${!user && html`<${Field} label="Name" required maxlength="100" value=${name} onChange=${setName} />`}
      <${Choice} label="Role" options=${options} value=${role} onChange=${setRole} />
      <${Field} label="Password" type="password" autocomplete="new-password" required=${!user} value=${password} onChange=${setPassword}
        hint=${user ? "Leave it empty to keep it. A new one signs this user out everywhere." : "10 characters or more."} />
    <//>`;
}

export function UsersPage() {
  const { site } = useSite();
  const { data, refusal, reload } = useResource(() => get("users"), site.disconnected ?? false, {
    revision: site.config_revision,
  });
  const [asking, setAsking] = useState(/** @type {{ user?: UserView, remove?: boolean } | undefined} */ (undefined));
  function close() {
    setAsking(undefined);
    reload();
  }
  const rows = data?.map((user) => ({
    key: user.name,
    cells: [
      html`<strong>${user.name}</strong>`,
      html`${user.role}<small>${ROLES[user.role]}</small>`,
      html`<div class="actions end">
        <button type="button" aria-label="Change ${user.name}" onClick=${() => setAsking({ user })}>Change</button>
        <button type="button" aria-label="Remove ${user.name}" onClick=${() => setAsking({ user, remove: true })}>Remove</button>
      </div>`,
    ],
  }));
  const name = asking?.user?.name;
  return html`
    <${Title} title="Users" note="A user's name stands beside everything that the user acknowledges or changes.">
      <button type="button" class="primary" onClick=${() => setAsking({})}>Add user</button>
    <//>
    ${!rows && html`<${Loading} refusal=${refusal} />`}
    ${rows?.length === 0 && html`<${Empty} title="No users yet">Until there are, people type their own names when they acknowledge.<//>`}
    ${Boolean(rows?.length) && html`<${Panel} flush><${Table} headings=${["Name", "Role", ""]} rows=${rows} /><//>`}
    ${asking && !asking.remove && html`<${UserDialog} user=${asking.user} first=${!site.user.signed_in} onClose=${close} />`}
    ${
      asking?.remove &&
      html`<${Dialog} title="Remove ${name}" confirm="Remove" danger onClose=${close} action=${() => post("users/remove", { name })}>
        <p>${name} is signed out at once. The activity log keeps what ${name} did.</p>
      <//>`
    }`;
}
