// Reviewers' own words: a quote, the sentences around it, and all the quotes on one subject.

import { get } from "./api.js";
import { choice, el, fill, latestOnly, readyToDraw } from "./dom.js";
import { loadInto, problem } from "./states.js";
import { language, month, number, say } from "./words.js";

const STEP = 5;

export function quote({ text, marks, date, review, language: written }) {
  const [before, after, status] = [el("span"), el("span"), el("span", { class: "muted", role: "status" })];
  const words = el("q", { dir: "auto", lang: written }, before, marked(text, marks), after);
  const around = el("button", { class: "around", "aria-expanded": "false", onclick }, say("around"));
  const load = loadInto(status);

  function onclick() {
    const opening = around.ariaExpanded === "false";
    around.ariaExpanded = opening;
    load(async (signal) => {
      const found = opening ? await get("excerpt", { review, text }, signal) : { before: [], after: [] };
      await readyToDraw(signal);
      before.textContent = found.before.map((sentence) => `${sentence} `).join("");
      after.textContent = found.after.map((sentence) => ` ${sentence}`).join("");
      return opening && !before.textContent && !after.textContent && say("nothing_around");
    });
  }

  const when = date && el("time", { datetime: date }, month(date));
  return el("blockquote", {}, words, " ", el("small", {}, when, " ", around), " ", status);
}

/** Marks count code points, as Array.from does and slice does not. */
function marked(text, marks) {
  const letters = Array.from(text);
  const cut = (start, end) => letters.slice(start, end).join("");
  const pieces = [];
  let done = 0;
  for (const [start, end] of marks.toSorted((a, b) => a[0] - b[0])) {
    if (start < done || start === end) continue;
    pieces.push(cut(done, start), el("mark", {}, cut(start, end)));
    done = end;
  }
  return [pieces, cut(done)];
}

/** The quotes of GET /quotes for a `subject`, by side and order, a few more at a time. */
export function quoteBrowser(subject, { positive, negative }, side) {
  const list = el("div", { class: "quotes" });
  const status = el("p", { class: "muted", role: "status", tabindex: -1 });
  const more = el("button", { class: "quiet", hidden: true, onclick: () => show({ n: view.n + STEP }) });
  const view = { side, order: "surest", n: STEP };
  const next = latestOnly();
  let listed; // The side and the order of what the list holds

  async function show(changes) {
    const signal = next();
    const { side, order, n } = Object.assign(view, changes);
    const kept = listed === side + order ? [...list.children].slice(0, n) : [];
    list.ariaBusy = true;
    try {
      // One more than is shown tells whether there are more.
      const page = { side, order, language, offset: kept.length, n: n - kept.length + 1 };
      const found = await get("quotes", { ...subject, ...page }, signal);
      await readyToDraw(signal);
      fill(list, kept, found.slice(0, n - kept.length).map(quote));
      list.className = `quotes ${side === "for" ? "pro" : "con"}`;
      listed = side + order;
      const ended = found.length < page.n;
      fill(status, ended && say(list.children.length ? "no_more_quotes" : "no_quotes"));
      if (ended && document.activeElement === more) status.focus({ preventScroll: true });
      more.hidden = ended;
    } catch (error) {
      if (signal.aborted) return;
      fill(
        status,
        problem(error, () => show({})),
      );
    }
    list.ariaBusy = false;
  }

  const sides = [
    ["for", `${say("praise")} ${number(positive)}`],
    ["against", `${say("complaints")} ${number(negative)}`],
  ];
  const orders = ["surest", "latest"].map((order) => [order, say(order)]);
  const choices = el(
    "div",
    { class: "choices" },
    choice(say("side"), sides, side, (side) => show({ side, n: STEP })),
    choice(say("order"), orders, view.order, (order) => show({ order, n: STEP })),
  );
  show({});
  return el("div", { class: "browser" }, choices, list, status, fill(more, say("more_quotes")));
}
