// The ranked list, and how it differs from the one before.

import { go, names, query, without } from "./address.js";
import { get } from "./api.js";
import { MOST_CARDS, card, profilesOf } from "./cards.js";
import { byId, el, fill } from "./dom.js";
import { state } from "./states.js";
import { count, label, listing, nameOf } from "./words.js";

const STEP = 10;
const STANDS_OUT = 1.1; // An aspect is named when its share in a context is this many times the usual.

let before = { asked: null, items: [] };

/** `contexts` holds each context's profile, by name. */
export async function showList(noun, contexts, signal) {
  const { items: picks, notices } = await get("recommend", query(), signal);
  const items = picks.map(({ item }) => item);
  const profiles = await profilesOf([...new Set([...items, ...query().getAll("liked")])], signal);
  signal.throwIfAborted();

  const asked = String(query({ n: null }));
  const changed = asked !== before.asked && before.items.length > 0;
  const cards = picks.map((pick, place) =>
    card(pick, profiles.get(pick.item), noun, changed && move(before.items.indexOf(pick.item), place)),
  );
  const full = picks.length >= (query().get("n") ?? STEP) && picks.length < MOST_CARDS;
  const tops = new Map(
    [...document.querySelectorAll("#results .card")].map((old) => [old.dataset.item, old.offsetTop]),
  );
  const hadFocus = byId("results").contains(document.activeElement);

  byId("heading").textContent = heading(picks.length, noun);
  document.title = `${query().get("text") ?? byId("heading").textContent} · saywhy`;
  fill(
    byId("results"),
    el(
      "p",
      { class: "notices muted" },
      [...names("context").map((name) => emphasis(contexts.get(name))), ...notices].join(" "),
    ),
    tags((item) => nameOf(profiles.get(item) ?? { item, name: item }, noun)),
    picks.length ? el("ol", { class: "cards" }, cards) : empty(noun),
    full && el("button", { class: "more", onclick: () => go({ n: picks.length + STEP }) }, "Show more"),
  );
  if (changed) slide(cards, tops);
  // The focused button is gone: go on from the first card that "Show more" added, or else from the top.
  const added = !changed && cards[before.items.length]?.querySelector("a");
  if (hadFocus) (added || byId("heading")).focus({ preventScroll: true });
  before = { asked, items };
}

function heading(length, noun) {
  const contexts = names("context").map(label);
  return (
    (length ? `Top ${count(length, noun)}` : `No ${noun}s`) +
    (contexts.length ? ` · ${listing(contexts)}` : "")
  );
}

function emphasis(context) {
  if (!context) return "";
  const lift = (aspect) => context.shares[aspect] / context.usual[aspect];
  const aspects = Object.keys(context.shares).filter((aspect) => lift(aspect) >= STANDS_OUT);
  const most = aspects.sort((a, b) => lift(b) - lift(a)).slice(0, 2);
  return most.length ? `${label(context.context)} reviews say more about ${listing(most)}.` : "";
}

/** What the list is narrowed by, each with a way to drop it. */
function tags(name) {
  const tag = (text, changes) =>
    el("button", { onclick: () => go(changes), "aria-label": `Remove ${text}` }, text);
  const each = (field, describe) =>
    query()
      .getAll(field)
      .map((value) => tag(describe(value), { [field]: without(field, value) }));
  const hidden = query().getAll("exclude").length;
  return el(
    "div",
    { class: "tags" },
    each("where", (condition) =>
      condition.replace("<=", " ≤ ").replace(">=", " ≥ ").replace("!=", " ≠ ").replace("=", ": "),
    ),
    each("liked", (item) => `liked: ${name(item)}`),
    hidden > 0 && tag(`${hidden} hidden`, { exclude: null }),
  );
}

function empty(noun) {
  const clear = el(
    "button",
    { class: "primary", onclick: () => go({ where: null, exclude: null, text: null }) },
    "Clear the filters",
  );
  return state("Nothing matches", `No ${noun} meets all of these conditions.`, clear);
}

function move(from, to) {
  if (from < 0) return el("span", { class: "move up" }, "new to the list");
  return (
    from !== to &&
    el(
      "span",
      { class: `move ${from > to ? "up" : "down"}` },
      `${from > to ? "up" : "down"} ${Math.abs(from - to)}`,
    )
  );
}

/** Each card starts from where it stood. */
function slide(cards, tops) {
  if (matchMedia("(prefers-reduced-motion)").matches) return;
  for (const card of cards) {
    const top = tops.get(card.dataset.item);
    const start = top === undefined ? { opacity: 0 } : { translate: `0 ${top - card.offsetTop}px` };
    card.animate([{ ...start, offset: 0 }], { duration: 400, easing: "ease-out" });
  }
}
