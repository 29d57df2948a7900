// The pieces that lists and profiles share: quotes, facts and aspect bars.

import { el } from "./dom.js";
import { count, label, month, number, percent } from "./words.js";

const SHOWN_BARS = 8;
const FEW = 5; // A share of fewer opinions than this says little.

export const mentions = ({ positive, negative }) => positive + negative;
export const share = (verdict) => verdict.positive / mentions(verdict);

/** A quote with its deciding words marked. Marks count code points, as Array.from does and slice does not. */
export function quote({ text, marks, date }) {
  const letters = Array.from(text);
  const cut = (start, end) => letters.slice(start, end).join("");
  const pieces = [];
  let done = 0;
  for (const [start, end] of marks.toSorted((a, b) => a[0] - b[0])) {
    if (start < done) continue;
    pieces.push(cut(done, start), el("mark", {}, cut(start, end)));
    done = end;
  }
  const when = date && el("time", { datetime: date }, month(date));
  return el("blockquote", {}, el("q", { dir: "auto" }, pieces, cut(done)), " ", when);
}

/** An item's stars, its number of reviews, and up to `most` of its fields. */
export function facts({ rating, reviews, attributes }, most = Infinity) {
  const fields = Object.entries(attributes).filter(([name, value]) => name !== "available" || !value);
  return el(
    "ul",
    { class: "facts" },
    rating !== null &&
      el("li", { class: "stars" }, rating.toFixed(1), el("span", { class: "unseen" }, " stars")),
    el("li", {}, count(reviews, "review")),
    fields.slice(0, most).map(([name, value]) => el("li", { title: label(name) }, fact(name, value))),
  );
}

function fact(name, value) {
  if (typeof value === "number") return `${label(name)} ${number(value)}`;
  if (typeof value === "boolean") return label(value ? name : `not ${name}`);
  return [value].flat().join(", ");
}

/** The share of positive opinions, for the aspects that an item's reviews say most about. */
export function bars({ verdicts }) {
  const overall = verdicts.filter(({ context }) => context === null);
  const shown = overall.toSorted((a, b) => mentions(b) - mentions(a)).slice(0, SHOWN_BARS);
  const bar = (verdict) =>
    el(
      "li",
      {
        class: mentions(verdict) < FEW && "few",
        title: `${verdict.positive} of ${count(mentions(verdict), "mention")}`,
      },
      el("span", {}, label(verdict.aspect)),
      el("span", { class: "bar", "--share": share(verdict) }),
      el("span", {}, percent(share(verdict))),
    );
  const rows = el("ul", {}, overall.filter((verdict) => shown.includes(verdict)).map(bar));
  return (
    shown.length > 0 &&
    el("div", { class: "bars" }, el("p", { class: "caption" }, "Positive, in all reviews"), rows)
  );
}
