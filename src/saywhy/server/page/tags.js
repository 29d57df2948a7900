// All that a list goes by, as tags that can each be removed, and what was not understood.

import { go, value, values } from "./address.js";
import { el } from "./dom.js";
import { condition, inForce, replacing, request, withoutFilters } from "./reading.js";
import { namedOnly } from "./site.js";
import { label, listing, quoted, say } from "./words.js";

const SIGNS = { "=": ": ", "!=": " ≠ ", "<=": " ≤ ", ">=": " ≥ ", "<": " < ", ">": " > " };
const LISTED = 3; // Of a field's values

/** `names` has the name of each liked and disliked item. */
export function tags({ wishes, corrected, unknown }, names) {
  const each = (field, describe) =>
    inForce(field).map((part) => tag(describe(part), () => replacing(field, [part])));
  const wish = ({ text, required }) =>
    tag(required ? say("required", { wish: text }) : text, () => replacing("wishes", [text]));
  const hidden = values("exclude").length;
  const filters = [
    ...conditions(),
    ...each("at_most", (quota) => say("at_most", { quota })),
    value("within") && tag(say("within", { count: Number(value("within")) }), () => ({ within: null })),
    hidden > 0 && tag(say("hidden", { count: hidden }), () => ({ exclude: null })),
  ].filter(Boolean);
  const all = [
    ...each("context", label),
    ...filters,
    ...wishes.map(wish),
    ...each("liked", (item) => say("liked", { name: names.get(item) ?? item })),
    ...each("disliked", (item) => say("disliked", { name: names.get(item) ?? item })),
    namedOnly().length > 0 && tag(say("named_only"), () => ({ unnamed: 1 })),
    filters.length > 0 && el("button", { class: "quiet", onclick: () => go(withoutFilters()) }, say("clear")),
    value("ignore") &&
      el("button", { class: "quiet", onclick: () => request(value("text")) }, say("restore")),
  ].filter(Boolean);
  const remarks = [
    ...Object.entries(corrected).map(([typed, read]) =>
      say("corrected", { typed: quoted(typed), read: quoted(read) }),
    ),
    unknown.length > 0 && say("unknown_words", { words: listing(unknown.map(quoted)) }),
  ].filter(Boolean);
  return [
    all.length > 0 && el("div", { class: "tags", role: "group", "aria-label": say("going_by") }, all),
    remarks.length > 0 && el("p", { class: "remarks" }, remarks.join(" ")),
  ];
}

/** The changes are worked out at the click, since the address may have moved on by then. */
const tag = (text, changes) =>
  el("button", { class: "tag", onclick: () => go(changes()), "aria-label": say("remove", { text }) }, text);

/** A tag for each field and sign. */
function conditions() {
  const groups = Map.groupBy(inForce("where"), (text) => condition(text).field + condition(text).sign);
  return [...groups.values()].map((texts) => {
    const { field, sign } = condition(texts[0]);
    const operands = texts.map((text) => condition(text).operand);
    const shown = operands.length > LISTED ? [...operands.slice(0, LISTED), "…"] : operands;
    return tag(label(field) + (SIGNS[sign] ?? "") + shown.join(" / "), () => replacing("where", texts));
  });
}
