// All that the page shows is here. Change it, then call redraw().

export const state = {
  names: null, // of the server's graphs, once known
  graph: null, // the open one
  error: "",
  dialog: null, // "key" or "new graph"
  keyRefused: false,
  dragging: false,
  sidebarOpen: false, // on a narrow screen
};

const graphs = new Map();

/** Slow work holds on to its own graph, so it cannot land in another that was opened meanwhile. */
export function graphNamed(name) {
  if (!graphs.has(name)) {
    graphs.set(name, {
      name,
      details: null,
      outline: null,
      examples: null,
      feedback: [],
      training: null,
      uploads: [],
      search: { text: "", matches: null },
      turns: [],
      openTurn: null, // the one whose evidence is drawn
    });
  }
  return graphs.get(name);
}

export const changes = new EventTarget();
export const redraw = () => changes.dispatchEvent(new Event("change"));

/** Runs an action, and leaves any failure in `owner.error`, to be shown where it happened. */
export async function attempt(owner, action) {
  owner.error = "";
  redraw();
  try {
    await action();
  } catch (error) {
    owner.error = error.message;
  }
  redraw();
}
