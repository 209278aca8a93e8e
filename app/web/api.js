// Requests to the server. Addresses are relative, so that the page works under a proxy's path too.

import { redraw, state } from "./state.js";

const KEY = "graphask-key";

export const storedKey = () => sessionStorage.getItem(KEY) ?? "";
export const storeKey = (key) => sessionStorage.setItem(KEY, key);

export class Refusal extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

/** XMLHttpRequest, because fetch cannot tell how much of an upload has gone. */
export function request(method, path, { query = {}, body, onProgress } = {}) {
  return new Promise((resolve, reject) => {
    const xhr = new XMLHttpRequest();
    const parameters = String(new URLSearchParams(query));
    xhr.open(method, parameters ? `${path}?${parameters}` : path);
    xhr.responseType = "json";
    if (storedKey()) xhr.setRequestHeader("Authorization", `Bearer ${storedKey()}`);
    if (onProgress) xhr.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    xhr.onerror = () => reject(new Refusal(0, "The server cannot be reached."));
    xhr.onload = () => (xhr.status < 300 ? resolve(xhr.response) : reject(refusalOf(xhr)));
    if (body === undefined || body instanceof FormData) return xhr.send(body);
    xhr.setRequestHeader("Content-Type", "application/json");
    xhr.send(JSON.stringify(body));
  });
}

export const call = (graph, method, route, options) =>
  request(method, `graphs/${encodeURIComponent(graph.name)}${route}`, options);

/** For `.catch`, where a 404 only means that there is none yet. */
export function nullIfAbsent(error) {
  if (error.status !== 404) throw error;
  return null;
}

function refusalOf(xhr) {
  if (xhr.status === 401) {
    state.keyRefused = Boolean(storedKey());
    state.dialog = "key";
    redraw();
  }
  return new Refusal(xhr.status, xhr.response?.detail ?? `The server answered with status ${xhr.status}.`);
}
