// Puts the page together, and draws it again whenever its state changes.

import { storedKey } from "./api.js";
import { questionBox } from "./composer.js";
import { conversation } from "./conversation.js";
import { dialog } from "./dialogs.js";
import { start } from "./graphs.js";
import { problem } from "./parts.js";
import { sidebar } from "./sidebar.js";
import { changes, redraw, state } from "./state.js";
import { acceptDroppedFiles } from "./uploads.js";
import { html, nothing, render } from "./vendor/lit-html.min.js";

function header() {
  const set = (fields) => () => {
    Object.assign(state, fields);
    redraw();
  };
  const keyButton = html`<button class="quiet" @click=${set({ dialog: "key" })}>API key</button>`;
  return html`<header>
    <img src="web/icon.svg" alt="" width="26" height="26" />
    <h1>graphask</h1>
    ${storedKey() || !state.names ? keyButton : nothing}
    <button
      class="narrow-only"
      aria-label="Graph panel"
      aria-controls="sidebar"
      aria-expanded=${state.sidebarOpen}
      @click=${set({ sidebarOpen: !state.sidebarOpen })}
    >
      ${state.sidebarOpen ? "Close" : (state.graph?.name ?? "Graph")}
    </button>
  </header>`;
}

const page = ({ graph, error, dragging } = state) =>
  html`${header()}
  ${graph && !error ? [sidebar(graph), conversation(graph)] : html`<main>${problem(error)}</main>`}
  ${dragging ? html`<div class="dropping">Drop to add to “${graph.name}”</div>` : nothing} ${dialog()}`;

let inView;

function draw() {
  render(page(), document.body);
  document.querySelector("dialog:not([open])")?.showModal();
  const turn = state.graph?.openTurn;
  const newest = turn?.reply ?? (turn?.facts.length ? turn.topic : turn);
  if (newest !== inView) document.querySelector("article.open")?.scrollIntoView({ block: "start" });
  inView = newest;
}

changes.addEventListener("change", draw);
addEventListener("hashchange", start);
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input, textarea, select")) return;
  event.preventDefault();
  questionBox()?.focus();
});
acceptDroppedFiles();
start();
