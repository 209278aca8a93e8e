// Adding files to a graph.

import { call } from "./api.js";
import { forget, listGraphs, refresh } from "./graphs.js";
import { counted, number, percent, problem } from "./parts.js";
import { attempt, redraw, state } from "./state.js";
import { html, nothing } from "./vendor/lit-html.min.js";

export function acceptDroppedFiles() {
  const hasFiles = (event) => state.graph && event.dataTransfer.types.includes("Files");
  const show = (dragging) => {
    if (state.dragging === dragging) return;
    state.dragging = dragging;
    redraw();
  };
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    show(true);
  });
  addEventListener("dragleave", (event) => event.relatedTarget || show(false));
  addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    show(false);
    addFiles(state.graph, event.dataTransfer.files);
  });
}

async function addFiles(graph, files) {
  const uploads = Array.from(files, (file) => ({ file, sent: 0 }));
  graph.uploads = [...graph.uploads.filter((upload) => !upload.change && !upload.error), ...uploads];
  state.sidebarOpen = true;
  for (const upload of uploads) await send(graph, upload);
}

function send(graph, upload, skipBadLines = false) {
  return attempt(upload, async () => {
    const body = new FormData();
    body.append("file", upload.file);
    const query = { source: upload.file.name, skip_bad_lines: skipBadLines };
    const onProgress = (share) => {
      upload.sent = share;
      redraw();
    };
    try {
      upload.change = await call(graph, "POST", "/triples", { query, body, onProgress });
    } catch (error) {
      upload.maySkip = error.status === 400 && !skipBadLines;
      throw error;
    }
    forget(graph);
    refresh(graph);
    await listGraphs();
  });
}

export function filePicker(graph, text) {
  const chosen = ({ target }) => {
    addFiles(graph, target.files);
    target.value = ""; // so that the same file can be chosen again
  };
  return html`<label class="drop"
    ><input class="unseen" type="file" multiple @change=${chosen} />${text}</label
  >`;
}

export const uploadList = (graph) =>
  html`<ul class="uploads" aria-live="polite">
    ${graph.uploads.map((upload) => html`<li><b>${upload.file.name}</b> ${progressOf(graph, upload)}</li>`)}
  </ul>`;

function progressOf(graph, upload) {
  const { error, change, sent } = upload;
  if (error) {
    const retry = html`<button @click=${() => send(graph, upload, true)}>Load what can be read</button>`;
    return html`${problem(error)} ${upload.maySkip ? retry : nothing}`;
  }
  if (change) {
    const removed = change.removed ? `, ${number(change.removed)} removed` : "";
    const skipped = change.skipped ? `, ${counted(change.skipped, "bad line")} skipped` : "";
    return html`<span>${counted(change.added, "triple")} added${removed}${skipped}</span>`;
  }
  return sent < 1
    ? html`<span>Sending, ${percent(sent)}</span><progress value=${sent}></progress>`
    : html`<span>Reading and storing…</span><progress></progress>`;
}
