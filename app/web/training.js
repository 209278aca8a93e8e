// Starting, watching and cancelling a graph's training.

import { call } from "./api.js";
import { isTraining, refresh } from "./graphs.js";
import { counted, percent, problem, submitted } from "./parts.js";
import { attempt } from "./state.js";
import { html, nothing } from "./vendor/lit-html.min.js";

export function trainingPanel(graph) {
  const control = (graph.trainingControl ??= {});
  const send = (method, body) =>
    attempt(control, async () => {
      await call(graph, method, "/training", { body });
      await refresh(graph);
    });
  const feedback = graph.feedback.length ? ` and ${counted(graph.feedback.length, "marked answer")}` : "";
  return html`<section class="training" aria-label="Training">
    <h2>Training</h2>
    ${
      isTraining(graph)
        ? html`${progress(graph.training.progress)} <button @click=${() => send("DELETE")}>Stop</button>`
        : html`<p class="note">Learns this graph's wording from its own triples${feedback}.</p>
            <form
              class="row"
              @submit=${submitted(({ minutes }) => send("POST", { minutes: Number(minutes) }))}
            >
              <label
                ><input name="minutes" type="number" value="15" min="0.1" step="any" required />
                minutes</label
              >
              <button>Train</button>
            </form>
            ${ending(graph.training)}`
    }
    ${problem(control.error)}
  </section>`;
}

function progress(report) {
  if (!report)
    return html`<p class="note">Starting…</p>
      <progress aria-label="Training"></progress>`;
  return html`<p class="note">${percent(report.share)} · ${report.stage} · ${report.detail}</p>
    <progress aria-label="Training" value=${report.share}></progress>`;
}

function ending(training) {
  if (training?.state === "failed") return problem(training.error);
  if (training?.state === "cancelled") return html`<p class="note" role="status">Training was stopped.</p>`;
  if (!training?.outcome) return nothing;
  const { kept, before, after } = training.outcome;
  return html`<p class="note" role="status">
    Held-out score ${before.toFixed(2)} before, ${after.toFixed(2)} after.
    ${kept ? "The new weights are in use." : "The old weights stay."}
  </p>`;
}
