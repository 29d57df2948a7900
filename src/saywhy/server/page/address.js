// The address is the page's whole state: the parameters of GET /recommend, and a few of the page's own.

import { el } from "./dom.js";

const ASKED = [
  "text",
  "ignore",
  "context",
  "where",
  "care",
  "diversity",
  "user",
  "liked",
  "disliked",
  "exclude",
  "include_seen",
  "near",
  "within",
  "at_most",
  "boost",
];
const OF_AN_ITEM = ["item", "among", "cell"];
const FIELDS = [...OF_AN_ITEM, ...ASKED, "unnamed", "n", "language"];

/** The address's query, with the given fields replaced. A field takes one value, several, or null for none. */
export function query(changes = {}, fields = FIELDS) {
  const now = new URLSearchParams(location.search);
  const given = (field) => new Set(field in changes ? [changes[field]].flat() : now.getAll(field));
  return new URLSearchParams(
    fields.flatMap((field) => [...given(field)].filter(Boolean).map((value) => [field, value])),
  );
}

/** The part of the query that the server takes. */
export const asked = (changes) => query(changes, ASKED);

export const value = (field) => query().get(field);

/** A field's values. Contexts and priorities may also be listed with commas. */
export function values(field) {
  const all = query().getAll(field);
  return ["context", "care"].includes(field) ? all.flatMap((names) => names.split(",")) : all;
}

/** A change leaves the item's page, and a changed query starts again from a short list. */
export function href(changes) {
  const reset = "item" in changes ? OF_AN_ITEM : [...OF_AN_ITEM, "n"];
  const blanks = Object.fromEntries(reset.map((field) => [field, null]));
  return `./?${query({ ...blanks, ...changes })}`.replace(/\?$/, "");
}

/** Shows another address, or this one afresh. `depth` counts the items opened since the list. */
export function go(changes, { replace = false } = {}) {
  const target = new URL(href(changes), location);
  const depth = changes.item ? (value("item") ? history.state.depth && history.state.depth + 1 : 1) : 0;
  noteScroll();
  if (replace) history.replaceState(history.state, "", target);
  else if (target.href !== location.href) history.pushState({ id: Math.random(), depth }, "", target);
  refresh();
}

export const noteScroll = () => history.replaceState({ ...history.state, scroll: scrollY }, "");

export const refresh = () => dispatchEvent(new Event("addresschange"));

/** Notes in the address what the page already shows. */
export const note = (changes) => history.replaceState(history.state, "", `./?${query(changes)}`);

export function link(changes, attributes, ...children) {
  function onclick(event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    event.currentTarget.focus({ preventScroll: true }); // Safari would not, and Back returns to the focus.
    if (changes.item === null && history.state.depth) history.go(-history.state.depth);
    else go(changes);
  }
  return el("a", { href: href(changes), onclick, ...attributes }, children);
}
