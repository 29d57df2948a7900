// Aspects by contexts: each cell is coloured by its share of positive opinions, and opens its quotes.

import { el, fill } from "./dom.js";
import { mentions, quote, share } from "./evidence.js";
import { count, label, number, percent } from "./words.js";

const NEUTRAL = 0.65; // Reviews lean to praise, so this share is unremarkable.
const DOUBT = 4; // With this many opinions, a cell has half its colour.
const STEPS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

/** Opens at the busiest cell of the given context, or else of all reviews. */
export function heatmap(verdicts, context) {
  const distinct = (field) => [...new Set(verdicts.map((verdict) => verdict[field]))];
  const [aspects, contexts] = [distinct("aspect"), distinct("context")];
  const panel = el("div", { class: "testimony", "aria-live": "polite" });
  const buttons = new Map(verdicts.map((verdict) => [verdict, cell(verdict, () => open(verdict, true))]));
  const grid = aspects.map((aspect) =>
    contexts.map((context) =>
      buttons.get(verdicts.find((v) => v.aspect === aspect && v.context === context)),
    ),
  );

  function open(chosen, reveal) {
    for (const [verdict, button] of buttons) {
      button.setAttribute("aria-pressed", verdict === chosen);
      button.tabIndex = verdict === chosen ? 0 : -1; // One stop for Tab; arrows move within.
    }
    fill(panel, testimony(chosen));
    if (reveal && panel.getBoundingClientRect().top > innerHeight - 200)
      panel.firstChild.scrollIntoView({ block: "center" });
  }

  function onkeydown(event) {
    if (!(event.key in STEPS)) return;
    event.preventDefault();
    const [down, right] = STEPS[event.key];
    let row = grid.findIndex((cells) => cells.includes(event.target));
    let column = grid[row]?.indexOf(event.target);
    do {
      row += down;
      column += right;
    } while (grid[row] && column in contexts && !grid[row][column]); // Past empty cells
    grid[row]?.[column]?.focus();
  }

  const first = verdicts.filter(
    (verdict) => verdict.context === (contexts.includes(context) ? context : null),
  );
  open(first.toSorted((a, b) => mentions(b) - mentions(a))[0], false);
  const head = el(
    "tr",
    {},
    el("td"),
    contexts.map((context) => el("th", { scope: "col" }, label(context ?? "all"))),
  );
  const rows = grid.map((cells, row) =>
    el(
      "tr",
      {},
      el("th", { scope: "row" }, label(aspects[row])),
      cells.map((button) => el("td", {}, button)),
    ),
  );
  const table = el("table", { onkeydown }, el("thead", {}, head), el("tbody", {}, rows));
  return el("div", { class: "evidence" }, el("div", { class: "heatmap" }, table), panel);
}

const title = ({ aspect, context }) => `${label(aspect)}, in ${context ?? "all"} reviews`;
const tally = (verdict) => `${percent(share(verdict))} positive of ${count(mentions(verdict), "mention")}`;

function cell(verdict, onclick) {
  const lean = share(verdict) - NEUTRAL;
  const heat =
    (Math.min(Math.abs(lean) / (1 - NEUTRAL), 1) * mentions(verdict)) / (mentions(verdict) + DOUBT);
  const attributes = {
    class: lean < 0 && "poor",
    "--heat": heat,
    "aria-label": `${title(verdict)}: ${tally(verdict)}`,
    onclick,
  };
  return el(
    "button",
    attributes,
    percent(share(verdict)),
    el("small", {}, `of ${number(mentions(verdict))}`),
  );
}

function testimony(verdict) {
  const side = (caption, quotes, kind) =>
    quotes.length > 0 &&
    el("section", { class: kind }, el("p", { class: "caption" }, caption), quotes.map(quote));
  return [
    el("h3", {}, title(verdict)),
    el("p", { class: "muted" }, tally(verdict)),
    side("Praise", verdict.praise),
    side("Complaints", verdict.complaints, "drawback"),
    !verdict.praise.length && !verdict.complaints.length && el("p", {}, "None of them makes a clear quote."),
  ];
}
