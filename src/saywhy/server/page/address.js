// The address is the page's whole state: the parameters of GET /recommend, and `item` on an item's page.

import { el } from "./dom.js";

const FIELDS = [
  "item",
  "text",
  "context",
  "where",
  "care",
  "diversity",
  "user",
  "liked",
  "exclude",
  "include_seen",
  "n",
];

/** The address's query, with the given fields replaced. A field takes one value, several, or null for none. */
export function query(changes = {}) {
  const now = new URLSearchParams(location.search);
  const values = (field) => (field in changes ? [changes[field]].flat() : now.getAll(field)).filter(Boolean);
  return new URLSearchParams(FIELDS.flatMap((field) => values(field).map((value) => [field, value])));
}

/** The names in a field that may also list them with commas. */
export const names = (field) =>
  query()
    .getAll(field)
    .flatMap((value) => value.split(","));

export const without = (field, unwanted) =>
  query()
    .getAll(field)
    .filter((value) => value !== unwanted);

/** A changed query starts again from a short list. */
const href = (changes) =>
  `./?${query("item" in changes ? changes : { n: null, ...changes })}`.replace(/\?$/, "");

export function go(changes) {
  const target = new URL(href(changes), location);
  if (target.href !== location.href) history.pushState(null, "", target);
  dispatchEvent(new PopStateEvent("popstate"));
}

export function link(changes, attributes, ...children) {
  function onclick(event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(changes);
  }
  return el("a", { href: href(changes), onclick, ...attributes }, children);
}
