// The two things that the page may have to ask for: an API key, and a new graph's name.

import { storeKey } from "./api.js";
import { openGraph, start } from "./graphs.js";
import { problem, submitted } from "./parts.js";
import { redraw, state } from "./state.js";
import { html, nothing } from "./vendor/lit-html.min.js";

export function dialog() {
  if (state.dialog === "key") return keyDialog();
  return state.dialog === "new graph" ? nameDialog() : nothing;
}

function keyDialog() {
  const fields = html`<p>
      The server printed one at its first start, and <code>graphask keys create</code> makes more. This tab
      keeps it until it is closed.
    </p>
    <input name="key" type="password" aria-label="API key" autocomplete="off" pattern="[ -~]*" autofocus />
    ${problem(state.keyRefused ? "That key was not accepted." : "")}`;
  return modal("API key", fields, "Use key", ({ key }) => {
    storeKey(key.trim());
    start();
  });
}

function nameDialog() {
  const fields = html`<p>Its name may have letters, digits, dots, hyphens and underscores.</p>
    <input
      name="name"
      aria-label="Name"
      autocomplete="off"
      pattern="[A-Za-z0-9][A-Za-z0-9._\\-]{0,63}"
      required
      autofocus
    />`;
  return modal("New graph", fields, "Create", ({ name }) => openGraph(name));
}

function modal(title, fields, verb, action) {
  const close = () => {
    state.dialog = null;
    redraw();
  };
  const finish = (values) => {
    close();
    action(values);
  };
  return html`<dialog aria-labelledby="dialog-title" @close=${close}>
    <form @submit=${submitted(finish)}>
      <h2 id="dialog-title">${title}</h2>
      ${fields}
      <div class="row">
        <button class="primary">${verb}</button>
        <button type="button" @click=${close}>Cancel</button>
      </div>
    </form>
  </dialog>`;
}
