// The question box, which completes names as an ARIA combobox.

import { call } from "./api.js";
import { afterPause, submitted } from "./parts.js";
import { redraw } from "./state.js";
import { ask } from "./turns.js";
import { html, nothing } from "./vendor/lit-html.min.js";

const CHARACTERS_SENT = 200;
const NO_OFFER = { typed: "", matches: [], active: -1 };
let offer = NO_OFFER;

export const questionBox = () => document.getElementById("question");
const beforeCaret = (input) => input.value.slice(0, input.selectionStart);

export function composer(graph) {
  const send = ({ question }) => {
    questionBox().value = "";
    show(NO_OFFER);
    if (question.trim()) ask(graph, question.trim());
  };
  const typed = () => {
    show(NO_OFFER);
    complete(graph);
  };
  const clear = () => {
    graph.turns = [];
    redraw();
    questionBox().focus();
  };
  return html`<form class="composer" @submit=${submitted(send)}>
    <input
      id="question"
      name="question"
      role="combobox"
      aria-label="Question"
      aria-autocomplete="list"
      aria-controls="names"
      aria-expanded=${offer.matches.length > 0}
      aria-activedescendant=${offer.active < 0 ? nothing : `name-${offer.active}`}
      autocomplete="off"
      autofocus
      placeholder=${graph.turns.length ? "Ask another, or follow up" : "Ask a question"}
      @input=${typed}
      @keydown=${(event) => pressed(graph, event)}
      @blur=${() => show(NO_OFFER)}
    />
    ${graph.turns.length ? html`<button type="button" class="quiet" @click=${clear}>Clear</button>` : nothing}
    <button class="primary">Ask</button>
    <ul id="names" role="listbox" aria-label="Names" ?hidden=${!offer.matches.length}>
      ${offer.matches.map(option)}
    </ul>
  </form>`;
}

function option(match, place) {
  const clicked = (event) => {
    event.preventDefault(); // the box keeps the focus
    accept(match);
  };
  return html`<li
    id="name-${place}"
    class="entry"
    role="option"
    aria-selected=${place === offer.active}
    @mousedown=${clicked}
  >
    <span>${match.matched_text}</span> <small>${match.classes[0]?.label}</small>
  </li>`;
}

const complete = afterPause(async (graph) => {
  const input = questionBox();
  const text = input && beforeCaret(input);
  if (!text) return;
  const body = { text: Array.from(text).slice(-CHARACTERS_SENT).join("") };
  // A failure is left for the question itself to report.
  const found = await call(graph, "POST", "/completions", { body }).catch(() => NO_OFFER);
  if (input === document.activeElement && text === beforeCaret(input)) {
    const matches = found.matches.filter((match) => match.matched_text !== found.typed.trim());
    show({ typed: found.typed, matches, active: -1 });
  }
});

function pressed(graph, event) {
  const { matches, active } = offer;
  const { key, target: input } = event;
  if (event.isComposing) return;
  if (!matches.length) {
    if (key !== "ArrowUp" || input.value) return;
    input.value = graph.turns.findLast((turn) => turn.question)?.question ?? "";
  } else if (key === "ArrowDown") show({ ...offer, active: (active + 1) % matches.length });
  else if (key === "ArrowUp") show({ ...offer, active: (active > 0 ? active : matches.length) - 1 });
  else if (key === "Escape") show(NO_OFFER);
  else if ((key === "Tab" && !event.shiftKey) || (key === "Enter" && active >= 0))
    accept(matches[Math.max(active, 0)]);
  else return;
  event.preventDefault();
}

function accept(match) {
  const input = questionBox();
  const end = input.selectionStart;
  if (beforeCaret(input).endsWith(offer.typed)) {
    input.setRangeText(match.matched_text, end - offer.typed.length, end, "end");
  }
  show(NO_OFFER);
}

function show(next) {
  if (offer === next) return;
  offer = next;
  redraw();
  document.getElementById(`name-${offer.active}`)?.scrollIntoView({ block: "nearest" });
}
