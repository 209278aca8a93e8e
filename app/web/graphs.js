// Opening a graph, and keeping what is shown of it current.

import { call, nullIfAbsent, request } from "./api.js";
import { attempt, graphNamed, redraw, state } from "./state.js";

const POLL_MILLISECONDS = 1000;
let poll;

/** Opens the graph that the address names, or else the first. */
export function start() {
  return attempt(state, async () => {
    await listGraphs();
    state.keyRefused = false;
    const name = new URLSearchParams(location.hash.slice(1)).get("graph") ?? state.names[0] ?? "default";
    state.graph = graphNamed(name);
    document.title = `${name} · graphask`;
    await refresh(state.graph);
  });
}

export function openGraph(name) {
  location.hash = new URLSearchParams({ graph: name });
}

export async function listGraphs() {
  state.names = (await request("GET", "graphs")).map((graph) => graph.name);
}

/** Goes on by itself while the models load, texts are embedded or training runs. */
export function refresh(graph) {
  return attempt(graph, async () => {
    const [before, wasTraining] = [graph.details, isTraining(graph)];
    try {
      graph.training = await call(graph, "GET", "/training").catch(nullIfAbsent);
      graph.details = await call(graph, "GET", "").catch(nullIfAbsent);
      graph.isNew = !graph.details;
      if (before?.triples !== graph.details?.triples || (wasTraining && !isTraining(graph))) forget(graph);
      // The server has time for few examples while it is embedding.
      const embeddingEnded = before?.pending_embeddings && graph.details?.pending_embeddings === 0;
      if (isReady(graph) && (!graph.examples || embeddingEnded)) await describe(graph);
    } finally {
      if (graph === state.graph) pollIfBusy(graph);
    }
  });
}

export const isReady = (graph) => graph.details !== null && graph.details.trained !== null;
export const isTraining = (graph) => graph.training?.state === "running";

export function forget(graph) {
  graph.outline = graph.examples = null;
}

export async function listFeedback(graph) {
  graph.feedback = await call(graph, "GET", "/feedback");
}

async function describe(graph) {
  redraw();
  await listFeedback(graph);
  graph.outline = await call(graph, "GET", "/schema");
  redraw();
  graph.examples = await call(graph, "GET", "/examples");
}

function pollIfBusy(graph) {
  clearTimeout(poll);
  if (graph.details && (!isReady(graph) || graph.details.pending_embeddings || isTraining(graph))) {
    poll = setTimeout(refresh, POLL_MILLISECONDS, graph);
  }
}
