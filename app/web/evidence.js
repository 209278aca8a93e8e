// Why an answer holds: its triples, drawn or listed, and its SPARQL.

import "./drawing.js";
import { counted, isThing, nameOf, relationName } from "./parts.js";
import { redraw } from "./state.js";
import { expand } from "./turns.js";
import { html, nothing } from "./vendor/lit-html.min.js";

export function evidence(graph, turn) {
  const views = {
    ...(turn.facts.length && { Graph: drawing, Triples: triples }),
    ...(turn.reply?.sparql && { SPARQL: sparql }),
  };
  const names = Object.keys(views);
  const open = turn === graph.openTurn && (turn.view in views ? turn.view : names[0]);
  const tab = (name) => {
    const choose = () => {
      [turn.view, graph.openTurn] = [name, turn];
      redraw();
    };
    return html`<button aria-pressed=${name === open} @click=${choose}>${name}</button>`;
  };
  if (!names.length) return turn.entity ? about(turn.entity) : nothing;
  return html`<section class="evidence" aria-label="Evidence">
    <div class="tabs">${names.map(tab)} ${open === "Graph" ? legend(turn) : nothing}</div>
    ${open ? views[open](graph, turn) : nothing} ${open && turn.entity ? about(turn.entity) : nothing}
  </section>`;
}

const legend = (turn) =>
  html`<small class="legend">
    ${turn.facts.some((fact) => fact.inferred) ? html`<span class="inferred">inferred</span>` : nothing}
    <span>Click a node to expand it</span>
  </small>`;

const drawing = (graph, turn) =>
  html`<graph-drawing
    .scene=${{ facts: turn.facts, highlighted: turn.reply?.answers ?? [turn.topic], selected: turn.entity }}
    @pick=${(event) => expand(graph, turn, event.detail)}
  ></graph-drawing>`;

function triples(graph, turn) {
  const cell = (node) => html`<td>${nodeLink(graph, turn, node)}</td>`;
  const row = ({ subject, predicate, object, inferred, explored }) =>
    html`<tr>
      ${cell(subject)}
      <td title=${predicate.value}>${relationName(predicate)}</td>
      ${cell(object)}
      <td><small>${inferred ? "inferred" : explored ? "from expanding" : ""}</small></td>
    </tr>`;
  return html`<div class="scrolls">
    <table>
      ${turn.facts.map(row)}
    </table>
  </div>`;
}

/** A thing's name, which expands it; or a literal's text. */
export const nodeLink = (graph, turn, node) =>
  isThing(node)
    ? html`<button class="link" title=${node.value} @click=${() => expand(graph, turn, node)}>
        ${nameOf(node)}
      </button>`
    : node.label;

function sparql(_, { reply }) {
  const copy = html`<button @click=${() => navigator.clipboard.writeText(reply.sparql)}>Copy</button>`;
  // Plain HTTP from another machine has no clipboard.
  return html`<div class="query">
    <pre tabindex="0">${reply.sparql}</pre>
    ${navigator.clipboard ? copy : nothing}
  </div>`;
}

const about = ({ classes, description, facts, truncated, ...node }) =>
  html`<div class="about" role="status">
    <b>${nameOf(node)}</b> ${classes.map((kind) => html`<span class="tag">${kind.label}</span> `)}
    ${description ? html`<p>${description}</p>` : nothing}
    <p class="note">
      ${node.value}${truncated ? ` · it has more than these ${counted(facts.length, "triple")}` : ""}
    </p>
  </div>`;
