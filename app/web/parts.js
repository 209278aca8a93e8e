// Small pieces that several panels show.

import { html, nothing } from "./vendor/lit-html.min.js";

export const number = (value) => value.toLocaleString("en");
export const percent = (share) => `${Math.round(100 * share)}%`;
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** A literal is its own label, and so is a blank node without a name. */
export const isThing = (node) => node.value !== node.label || node.value.startsWith("_:");

export const nameOf = (node) => (node.label.startsWith("_:") ? "unnamed" : node.label);

/** A label that was only cut from an IRI such as `subClassOf` reads better in lower case. */
export const relationName = ({ value, label }) =>
  value.endsWith(label.replaceAll(" ", "")) ? label.toLowerCase() : label;

export const problem = (text) => (text ? html`<p class="problem" role="alert">${text}</p>` : nothing);
export const waiting = (text) => html`<p class="waiting" role="status">${text}</p>`;

/** A form's submit handler, which is given the fields by name. */
export const submitted = (handle) => (event) => {
  event.preventDefault();
  handle(Object.fromEntries(new FormData(event.target)));
};

/** Calls `action` once typing has paused. */
export function afterPause(action, milliseconds = 120) {
  let timer;
  return (...values) => {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds, ...values);
  };
}
