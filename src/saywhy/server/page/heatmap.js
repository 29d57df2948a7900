// Aspects by contexts: each cell gives its share of praise, and opens its quotes.

import { note, value } from "./address.js";
import { el, fill } from "./dom.js";
import { quoteBrowser } from "./quotes.js";
import { site } from "./site.js";
import { label, number, percent, say } from "./words.js";

const MOST_CONTEXTS = 7; // With the column for all, as many as fit a phone
const NEUTRAL = 0.65; // Reviews lean to praise, so this share is unremarkable.
const DAMPING = 4; // With this many opinions, a cell has half its colour.
const STEPS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

const opinions = ({ positive, negative }) => positive + negative;
const share = (verdict) => verdict.positive / opinions(verdict);
const keyOf = ({ aspect, context }) => [aspect, context].filter(Boolean).join(",");
const columnName = (context) => (context ? label(context) : say("all_reviews"));
const title = ({ aspect, context }) => `${label(aspect)} · ${columnName(context)}`;
const tally = (verdict) => say("tally", { share: percent(share(verdict)), count: opinions(verdict) });

/** Of the model's common contexts, those in which most is said of an item. */
export function busiestContexts(verdicts) {
  const said = (context) => verdicts.reduce((sum, v) => sum + (v.context === context) * opinions(v), 0);
  const { contexts } = site.suggested;
  const busiest = contexts.filter(said).sort((a, b) => said(b) - said(a));
  return contexts.filter((context) => busiest.slice(0, MOST_CONTEXTS).includes(context));
}

/** Opens at the address's cell, or else at the busiest. */
export function heatmap(item, all) {
  const contexts = [null, ...busiestContexts(all)];
  const verdicts = all.filter(({ context }) => contexts.includes(context));
  const aspects = [...new Set(verdicts.map(({ aspect }) => aspect))];
  const panel = el("div", { class: "panel" });
  const buttons = new Map(verdicts.map((verdict) => [keyOf(verdict), cell(verdict, () => choose(verdict))]));
  const grid = aspects.map((aspect) => contexts.map((context) => buttons.get(keyOf({ aspect, context }))));

  function open(verdict) {
    for (const [key, button] of buttons) {
      button.ariaPressed = key === keyOf(verdict);
      button.tabIndex = key === keyOf(verdict) ? 0 : -1; // One stop for Tab; arrows move within.
    }
    const subject = { item, aspect: verdict.aspect, context: verdict.context ?? "" };
    fill(
      panel,
      el("h3", {}, title(verdict)),
      el("p", { class: "muted" }, tally(verdict)),
      quoteBrowser(subject, verdict, share(verdict) < 0.5 ? "against" : "for"),
    );
  }

  function choose(verdict) {
    note({ cell: keyOf(verdict) });
    open(verdict);
    if (panel.getBoundingClientRect().top > innerHeight - 200)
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

  const [busiest] = verdicts.toSorted((a, b) => opinions(b) - opinions(a));
  open(verdicts.find((verdict) => keyOf(verdict) === value("cell")) ?? busiest);
  // Each cell's label names its row and column, so the headings are only for the eye.
  const heading = (kind, text) => el("span", { class: kind, "aria-hidden": "true" }, text);
  const map = el(
    "div",
    {
      class: "heatmap",
      role: "group",
      "aria-label": say("at_a_glance"),
      "--columns": contexts.length,
      onkeydown,
    },
    heading("corner"),
    contexts.map((context) => heading("column", columnName(context))),
    grid.map((cells, row) => [
      heading("row", label(aspects[row])),
      cells.map((button) => button ?? heading("empty")),
    ]),
  );
  return el("div", { class: "evidence" }, el("figure", {}, map, legend()), panel);
}

function cell(verdict, onclick) {
  const lean = share(verdict) - NEUTRAL;
  const heat =
    (Math.min(Math.abs(lean) / (1 - NEUTRAL), 1) * opinions(verdict)) / (opinions(verdict) + DAMPING);
  const attributes = { class: lean < 0 && "poor", "--heat": heat, onclick };
  return el(
    "button",
    attributes,
    el("span", { class: "unseen" }, `${title(verdict)}: ${tally(verdict)}`),
    el("span", { "aria-hidden": "true" }, percent(share(verdict))),
    el("small", { "aria-hidden": "true" }, number(opinions(verdict))),
  );
}

const legend = () =>
  el(
    "figcaption",
    {},
    el("p", { class: "scale" }, say("praise"), ` ≤ ${percent(2 * NEUTRAL - 1)}`, el("span"), percent(1)),
    el("p", {}, say("legend")),
  );
