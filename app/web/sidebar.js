// The open graph: its size and files, a search of it, its classes and relations, and its training.

import { call } from "./api.js";
import { isReady, openGraph } from "./graphs.js";
import { afterPause, counted, number, problem, waiting } from "./parts.js";
import { attempt, redraw, state } from "./state.js";
import { trainingPanel } from "./training.js";
import { showEntity } from "./turns.js";
import { filePicker, uploadList } from "./uploads.js";
import { html, nothing } from "./vendor/lit-html.min.js";

export const sidebar = (graph) =>
  html`<aside id="sidebar" class=${state.sidebarOpen ? "open" : ""}>
    <section>
      ${picker(graph)} ${graph.details ? size(graph) : nothing} ${filePicker(graph, "Drop or choose files")}
      ${uploadList(graph)}
    </section>
    ${graph.outline ? html`${search(graph)} ${classes(graph)} ${relations(graph.outline)}` : nothing}
    ${graph.details ? trainingPanel(graph) : nothing}
  </aside>`;

function picker(graph) {
  const names = new Set([...state.names, graph.name]);
  const askForName = () => {
    state.dialog = "new graph";
    redraw();
  };
  return html`<div class="row">
    <select aria-label="Graph" @change=${(event) => openGraph(event.target.value)}>
      ${Array.from(names, (name) => html`<option .selected=${name === graph.name}>${name}</option>`)}
    </select>
    <button aria-label="New graph" @click=${askForName}>New</button>
  </div>`;
}

function size(graph) {
  const { triples, trained, pending_embeddings: pending } = graph.details;
  return html`<p class="note">${counted(triples, "triple")}${trained ? " · trained" : ""}</p>
    ${pending && isReady(graph) ? waiting(`${counted(pending, "text")} to index; names match already`) : nothing}`;
}

const find = afterPause((graph, text) =>
  attempt(graph.search, async () => {
    const matches = text.trim() ? await call(graph, "GET", "/entities", { query: { q: text } }) : null;
    if (text === graph.search.text) graph.search.matches = matches;
  }),
);

function search(graph) {
  const { text, matches, error } = graph.search;
  const typed = (event) => find(graph, (graph.search.text = event.target.value));
  return html`<section aria-label="Search">
    <input
      type="search"
      aria-label="Find a thing"
      placeholder="Find a thing"
      .value=${text}
      @input=${typed}
    />
    ${problem(error)} ${matches?.length === 0 ? html`<p class="note">Nothing is like that.</p>` : nothing}
    ${matches?.length ? entityList(graph, matches, (match) => match.classes[0]?.label) : nothing}
  </section>`;
}

function classes(graph) {
  const { classes, total_classes: total } = graph.outline;
  const size = (kind) => (kind.members ? number(kind.members) : counted(kind.subclasses, "kind"));
  return listed("Classes", classes.length, total, entityList(graph, classes, size));
}

function relations({ relations, total_relations: total }) {
  const item = ({ value, label, subjects, objects, triples }) =>
    html`<li class="entry" title=${value}>
      <span
        >${label}
        ${subjects || objects ? html`<small>${subjects} → ${objects || "…"}</small>` : nothing}</span
      >
      <small>${triples ? number(triples) : "inferred"}</small>
    </li>`;
  return listed(
    "Relations",
    relations.length,
    total,
    html`<ul class="entries">
      ${relations.map(item)}
    </ul>`,
  );
}

function listed(title, shown, total, list) {
  const count = shown < total ? `${shown} of ${number(total)}` : total;
  return total
    ? html`<details open>
        <summary>
          <h2>${title}</h2>
          <small>${count}</small>
        </summary>
        ${list}
      </details>`
    : nothing;
}

function entityList(graph, entities, remark) {
  const item = (entity) =>
    html`<li>
      <button
        class="entry"
        title=${entity.description ?? entity.value}
        @click=${() => showEntity(graph, entity)}
      >
        <span>${entity.label}</span> <small>${remark(entity)}</small>
      </button>
    </li>`;
  return html`<ul class="entries">
    ${entities.map(item)}
  </ul>`;
}
