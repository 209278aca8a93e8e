// The middle of the page: a welcome with example questions, and then each turn.

import { composer, questionBox } from "./composer.js";
import { evidence, nodeLink } from "./evidence.js";
import { feedback } from "./feedback.js";
import { isReady } from "./graphs.js";
import { counted, number, percent, problem, waiting } from "./parts.js";
import { redraw } from "./state.js";
import { answer, ask, showEntity } from "./turns.js";
import { filePicker } from "./uploads.js";
import { html, nothing } from "./vendor/lit-html.min.js";

const ANSWERS_AT_FIRST = 24;
const TRUTHS = new Map([
  ["true", "Yes"],
  ["false", "No"],
]);
const LONGEST_HEADLINE = 70; // characters
const LOW_CONFIDENCE = 0.6;

export const conversation = (graph) =>
  html`<main>
    <div class="turns">
      ${problem(graph.error)}
      ${graph.turns.length ? graph.turns.map((turn) => card(graph, turn)) : welcome(graph)}
    </div>
    ${graph.details ? html`<footer>${graph.turns.length ? examples(graph) : nothing} ${composer(graph)}</footer>` : nothing}
  </main>`;

function welcome(graph) {
  if (graph.isNew) {
    return html`<div class="welcome">
      <h2>Give “${graph.name}” something to know</h2>
      <p>Turtle, RDF/XML, OWL, JSON-LD, N-Triples, N-Quads, TriG, or CSV of triples; gzipped or not.</p>
      ${filePicker(graph, "Drop files here, or choose them")}
    </div>`;
  }
  if (!graph.details) return nothing;
  const preparing = isReady(graph) ? "Writing example questions…" : "The models are loading…";
  return html`<div class="welcome">
    <h2>Ask “${graph.name}”</h2>
    <p>Every answer comes from the graph, with the triples that prove it.</p>
    ${graph.examples || graph.error ? examples(graph) : waiting(preparing)}
  </div>`;
}

function examples(graph) {
  const unasked = (graph.examples ?? []).filter(
    (text) => !graph.turns.some((turn) => turn.question === text),
  );
  const choose = (text) => {
    ask(graph, text);
    if (matchMedia("(pointer: fine)").matches) questionBox().focus(); // on a phone that would raise the keyboard
  };
  return html`<ul class="examples" aria-label="Example questions">
    ${unasked.map((text) => html`<li><button @click=${() => choose(text)}>${text}</button></li>`)}
  </ul>`;
}

function card(graph, turn) {
  const { question, topic, reply, entity, error } = turn;
  const retry = html`<p><button @click=${() => answer(graph, turn)}>Try again</button></p>`;
  return html`<article class=${turn === graph.openTurn ? "open" : ""}>
    <h2>${question ?? topic.label}</h2>
    <div aria-live="polite">${reply ? answers(graph, turn) : nothing}</div>
    ${reply ? readings(graph, turn) : nothing} ${problem(error)}
    ${error && question && !reply ? retry : nothing}
    ${reply || entity || error ? nothing : waiting(isReady(graph) ? "Looking…" : "The models are loading…")}
    ${evidence(graph, turn)} ${reply ? feedback(graph, turn) : nothing}
  </article>`;
}

function answers(graph, turn) {
  const { status, answer: text, answers, rows, total, sparql, suggestions } = turn.reply;
  if (status !== "answered") {
    const near = (node) => html`<button @click=${() => showEntity(graph, node)}>${node.label}</button>`;
    return html`<p class="no-answer">${text}</p>
      ${suggestions.length ? html`<p class="row">${suggestions.map(near)}</p>` : nothing}`;
  }
  if (!sparql) return html`<p class="prose">${text}</p>`;

  const items = rows ?? answers;
  const shown = items.slice(0, turn.showsAll ? Infinity : ANSWERS_AT_FIRST);
  const cell = (node) => TRUTHS.get(node.value) ?? nodeLink(graph, turn, node);
  const showAll = () => {
    turn.showsAll = true;
    redraw();
  };
  return html`${
    rows
      ? table(turn.reply.columns, shown, cell)
      : html`<ul class="answers ${text.length > LONGEST_HEADLINE ? "long" : ""}">
          ${shown.map((node) => html`<li>${cell(node)}</li>`)}
        </ul>`
  }
  ${shown.length < items.length ? html`<button @click=${showAll}>Show all ${number(items.length)}</button>` : nothing}
  ${turn.reply.truncated ? html`<p class="note">These are the first of ${counted(total, "answer")}.</p>` : nothing}`;
}

const table = (columns, rows, cell) =>
  html`<div class="scrolls">
    <table>
      <tr>
        ${columns.map((title) => html`<th>${title}</th>`)}
      </tr>
      ${rows.map(
        (row) =>
          html`<tr>
            ${row.map((node) => html`<td>${node ? cell(node) : "–"}</td>`)}
          </tr>`,
      )}
    </table>
  </div>`;

function readings(graph, turn) {
  const { status, reading, confidence, alternatives } = turn.reply;
  const chosen = html`<p class="reading">
    <span><small>Read as</small> ${reading}</span>
    <span class="confidence ${confidence < LOW_CONFIDENCE ? "low" : ""}"
      >${percent(confidence)} confident</span
    >
  </p>`;
  const other = ({ reading, confidence }) =>
    html`<li>
      <button class="entry" @click=${() => answer(graph, turn, reading)}>
        <span>${reading}</span> <small>${percent(confidence)}</small>
      </button>
    </li>`;
  const others = html`<details class="others" ?open=${status === "abstained"}>
    <summary>
      ${status === "abstained" ? "Answer by a reading anyway" : counted(alternatives.length, "other reading")}
    </summary>
    <ul class="entries">
      ${alternatives.map(other)}
    </ul>
  </details>`;
  return html`${status === "abstained" ? nothing : chosen} ${alternatives.length ? others : nothing}`;
}
