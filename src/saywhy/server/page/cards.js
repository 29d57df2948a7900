// A list of picks as cards, each with its reasons.

import { go, link, query } from "./address.js";
import { get } from "./api.js";
import { el } from "./dom.js";
import { bars, facts, quote } from "./evidence.js";
import { nameOf, sentence } from "./words.js";

export const MOST_CARDS = 100; // The server gives this many profiles at once.

/** The items' profiles, by id. A list can do without them, so a failure gives none. */
export async function profilesOf(items, signal) {
  const parameters = items.slice(0, MOST_CARDS).map((item) => ["item", item]);
  const profiles = items.length ? await get("items", parameters, signal).catch(() => []) : [];
  return new Map(profiles.map((profile) => [profile.item, profile]));
}

export function card(pick, profile, noun, badge) {
  const name = nameOf(pick, noun);
  const told = pick.reasons.filter(({ kind }) => kind !== "other" || pick.reasons.length === 1);
  const place = ({ kind, quotes }) => (kind === "drawback" ? 2 : quotes.length ? 1 : 0);
  const action = (field, text) => {
    const onclick = () => go({ [field]: [...query().getAll(field), pick.item], n: query().get("n") });
    return el("button", { class: "quiet", onclick, "aria-label": `${text}: ${name}` }, text);
  };
  return el(
    "li",
    { class: "card", "data-item": pick.item },
    el("header", {}, el("h3", {}, link({ item: pick.item }, {}, name), badge), profile && facts(profile, 3)),
    el("ul", { class: "reasons" }, told.toSorted((a, b) => place(a) - place(b)).map(reason)),
    profile && bars(profile),
    el("footer", {}, sum(pick), action("liked", "I liked it"), action("exclude", "Hide")),
  );
}

function reason({ kind, text, quotes }) {
  const drawback = kind === "drawback";
  const claim = el("p", {}, drawback && el("strong", {}, "Drawback: "), drawback ? text : sentence(text));
  return el("li", { class: drawback ? "drawback" : !quotes.length && "plain" }, claim, quotes.map(quote));
}

function sum({ score, reasons }) {
  const signed = (weight) =>
    weight.toLocaleString("en", {
      minimumFractionDigits: 2,
      maximumFractionDigits: 2,
      signDisplay: "exceptZero",
    });
  const rows = reasons.map(({ weight, text }) =>
    el("tr", {}, el("td", {}, signed(weight)), el("td", {}, text)),
  );
  return el("details", {}, el("summary", {}, `Score ${score.toFixed(2)}`), el("table", {}, rows));
}
