// The turns of a conversation: a question with its reply, or a thing that was looked up.

import { call } from "./api.js";
import { attempt, state } from "./state.js";

const TURNS_REMEMBERED = 3;
const FACTS_AT_ONCE = 16;

export function ask(graph, question) {
  const history = graph.turns
    .filter((turn) => turn.reply && turn.reply.status !== "abstained")
    .slice(-TURNS_REMEMBERED)
    .map((turn) => ({ question: turn.question, answers: turn.reply.answers }));
  return answer(graph, begin(graph, { question, history }));
}

/** By the given reading, or else by the likeliest. */
export function answer(graph, turn, reading) {
  return attempt(turn, async () => {
    const body = { question: turn.question, history: turn.history, reading };
    const reply = await call(graph, "POST", "/query", { body });
    Object.assign(turn, { reply, facts: reply.evidence, entity: null, marking: {} });
    graph.openTurn = turn;
  });
}

export function showEntity(graph, node) {
  return expand(graph, begin(graph, { topic: node }), node);
}

/** Adds a thing's own triples to those that the turn shows. */
export function expand(graph, turn, node) {
  graph.openTurn = turn;
  return attempt(turn, async () => {
    const entity = await call(graph, "GET", "/entity", {
      query: { value: node.value, limit: FACTS_AT_ONCE },
    });
    const shown = new Set(turn.facts.map(factId));
    const isLabel = ({ subject, object }) => object.value === subject.label;
    const more = entity.facts.filter((fact) => !shown.has(factId(fact)) && !isLabel(fact));
    turn.facts = [...turn.facts, ...more.map((fact) => ({ ...fact, explored: Boolean(turn.reply) }))];
    turn.entity = entity;
  });
}

export const factId = ({ subject, predicate, object }) =>
  JSON.stringify([subject.value, predicate.value, object.value]);

function begin(graph, fields) {
  const turn = { ...fields, facts: [], view: "Graph", marking: {} };
  graph.turns.push(turn);
  graph.openTurn = turn;
  state.sidebarOpen = false;
  return turn;
}
