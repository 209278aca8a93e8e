// Marking an answer right or wrong, and correcting it.

import { call } from "./api.js";
import { listFeedback } from "./graphs.js";
import { problem, submitted } from "./parts.js";
import { attempt } from "./state.js";
import { html, nothing } from "./vendor/lit-html.min.js";

export function feedback(graph, turn) {
  const { reply, marking } = turn;
  if (reply.truncated) return nothing; // feedback is on a whole set of answers

  const change = (action) =>
    attempt(marking, async () => {
      marking.saved = await action();
      await listFeedback(graph);
    });
  const save = (answers, correct, verdict) =>
    change(async () => {
      const body = { question: turn.question, history: turn.history, answers, correct };
      const saved = await call(graph, "POST", "/feedback", { body });
      marking.verdict = verdict;
      return saved;
    });
  const undo = () =>
    change(async () => {
      await call(graph, "DELETE", `/feedback/${marking.saved.id}`);
      marking.verdict = null;
    });
  const given = reply.answers.map((node) => node.value);
  const mark = (text, correct) => {
    const clicked = async ({ target }) => {
      await save(given, correct, text);
      target.closest(".feedback")?.scrollIntoView({ block: "nearest" }); // a form may have opened
    };
    return html`<button aria-pressed=${marking.verdict === text} @click=${clicked}>${text}</button>`;
  };

  return html`<div class="feedback">
    <div class="row">
      <small role="status">${status(marking)}</small>
      ${marking.verdict ? html`<button class="quiet" @click=${undo}>Undo</button>` : nothing}
      ${mark("Right", true)} ${mark("Wrong", false)}
    </div>
    ${marking.verdict === "Wrong" ? correction((answers) => save(answers, true, "Corrected")) : nothing}
    ${problem(marking.error)}
  </div>`;
}

const status = ({ verdict }) =>
  verdict
    ? `${verdict === "Corrected" ? "Corrected" : "Saved"}. The next training will learn from it.`
    : "Is this right?";

function correction(save) {
  const lines = (text) =>
    text
      .split("\n")
      .map((line) => line.trim())
      .filter(Boolean);
  return html`<form @submit=${submitted(({ answers }) => save(lines(answers)))}>
    <label>
      <small
        >If you know the right answers, give all of them, one a line. Or pick another reading and mark that
        right.</small
      >
      <textarea name="answers" rows="2" required></textarea>
    </label>
    <div class="row">
      <button class="primary">Save correction</button>
      <button type="button" @click=${() => save([])}>The graph has no answer</button>
    </div>
  </form>`;
}
