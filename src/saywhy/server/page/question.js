// A box in which to ask one item's reviews anything.

import { get } from "./api.js";
import { sign } from "./cards.js";
import { el } from "./dom.js";
import { quote } from "./quotes.js";
import { loadInto } from "./states.js";
import { language, say } from "./words.js";

const STEP = 3; // Quotes of each side

export function questionBox({ item, pros, cons }) {
  const [example] = [...cons, ...pros];
  const input = el("input", {
    "aria-label": say("question"),
    placeholder: example ? say("question_like", { topic: example.topic }) : say("question"),
    autocomplete: "off",
    maxlength: 1000,
    required: true,
  });
  const output = el("div", { class: "answer", "aria-live": "polite" });
  const load = loadInto(output);
  const more = el("button", { class: "quiet", hidden: true, onclick: () => ask(question, most + STEP) });
  let question, most;

  function ask(...asked) {
    [question, most] = asked;
    load(async (signal) => {
      // One more than is shown tells whether there are more.
      const found = await get("ask", { item, question, quotes: most + 1, language }, signal);
      const sides = Map.groupBy(found.quotes, ({ side }) => side);
      more.hidden = [...sides.values()].every((quotes) => quotes.length <= most);
      return answer(found, (side) => sides.get(side)?.slice(0, most) ?? []);
    });
  }

  function onsubmit(event) {
    event.preventDefault();
    if (input.value.trim()) ask(input.value, STEP);
  }

  more.textContent = say("more_quotes");
  const form = el("form", { class: "box", onsubmit }, input, el("button", { class: "primary" }, say("ask")));
  return [form, output, more];
}

function answer({ text, positive, negative }, quotesOf) {
  const row = (kind, ...content) => el("li", { class: kind }, sign(kind), el("div", {}, content));
  const side = (kind, quotes) => quotes.length > 0 && row(kind, quotes.map(quote));
  const verdict = el("p", { class: "summary" }, text);
  const sides = [side("met", quotesOf("for")), side("contradicted", quotesOf("against"))];
  const rows = negative > positive ? sides.toReversed() : sides;
  return positive + negative > 0
    ? el("div", { class: "panel" }, verdict, el("ul", { class: "reasons" }, rows))
    : el("ul", { class: "panel reasons" }, row("unknown", verdict));
}
