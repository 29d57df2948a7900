// A pick as a card: its summary and its reasons, with the arithmetic folded away.

import { link } from "./address.js";
import { el } from "./dom.js";
import { facts } from "./facts.js";
import { feedback } from "./feedback.js";
import { quote } from "./quotes.js";
import { nameOf } from "./site.js";
import { fixed, say, sentence } from "./words.js";

const FIELDS = 3;
const NEGLIGIBLE = 0.005; // A part of a score that would show as 0.00
// In the order of a card. Each kind has a sign of its own, so that none is told by colour alone.
const SIGNS = { promoted: "↑", met: "✓", contradicted: "✕", unknown: "?", pro: "+", con: "−" };

/** A ranked card has a footer. */
export function card(pick, ranked = true) {
  const name = nameOf(pick);
  return el(
    "li",
    { class: "card", "data-item": pick.item },
    el("header", {}, el("h3", {}, link({ item: pick.item }, {}, name)), facts(pick, FIELDS)),
    el("p", { class: "summary" }, pick.summary),
    el("ul", { class: "reasons" }, reasons(pick)),
    ranked &&
      el("footer", {}, whyThisRank(pick), feedback(pick.item, name, ["liked", "disliked", "exclude"])),
  );
}

export const sign = (kind) =>
  el("span", { class: "sign", role: "img", "aria-label": say(kind) }, SIGNS[kind]);

function reasons({ reasons, unmet, summary }) {
  function kindOf({ kind, topic }) {
    if (kind === "drawback") return unmet.includes(topic) ? "contradicted" : "con";
    return { request: "met", promoted: "promoted" }[kind] ?? "pro";
  }
  // With nothing to quote, the summary is the first reason.
  const told = reasons.filter(({ kind, text }) => kind !== "other" && `${sentence(text)}.` !== summary);
  const unknown = unmet.filter((wish) => !reasons.some(({ topic }) => topic === wish));
  const rows = [
    ...told.map((reason) => ({ ...reason, kind: kindOf(reason) })),
    ...unknown.map((wish) => ({ kind: "unknown", text: say("not_said", { wish }), quotes: [] })),
  ];
  return Object.keys(SIGNS)
    .flatMap((kind) => rows.filter((row) => row.kind === kind))
    .map(({ kind, text, quotes }) =>
      el("li", { class: kind }, sign(kind), el("div", {}, el("p", {}, sentence(text)), quotes.map(quote))),
    );
}

function whyThisRank({ score, parts }) {
  const counted = parts.filter(({ weight }) => Math.abs(weight) >= NEGLIGIBLE);
  const row = ({ weight, text }) =>
    el(
      "tr",
      {},
      el("td", {}, fixed(weight, 2, { signDisplay: "exceptZero" })),
      el("td", { lang: "en" }, sentence(text)),
    );
  return el(
    "details",
    {},
    el("summary", {}, say("why_rank")),
    el("p", {}, say("score", { score: fixed(score, 2) })),
    el("table", {}, counted.toSorted((a, b) => b.weight - a.weight).map(row)),
  );
}
