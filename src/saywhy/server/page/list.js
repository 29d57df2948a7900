// The ranked list.

import { asked, go, value, values } from "./address.js";
import { get } from "./api.js";
import { card } from "./cards.js";
import { el, fill, readyToDraw } from "./dom.js";
import { setReading, withoutFilters } from "./reading.js";
import { counted, namedOnly, namesOf } from "./site.js";
import { state } from "./states.js";
import { tags } from "./tags.js";
import { language, say } from "./words.js";

const STEP = 10;
const PAGE = 100; // The most entries in one request

const length = () => Math.max(parseInt(value("n")) || STEP, 1);

/** The list that the address asks for. If that is only more of the `shown` one, it is that one, grown. */
export async function listView(shown, signal) {
  const parameters = asked({ where: [...values("where"), ...namedOnly()] });
  const [key, n] = [String(parameters), length()];
  const grows = shown?.key === key && shown.length < n;
  const { picks, reading, notices } = await entries(parameters, grows ? shown.length : 0, n, signal);
  const names = await namesOf([...values("liked"), ...values("disliked"), ...reading.liked], signal);
  await readyToDraw(signal);

  setReading(reading);
  const view = grows ? shown : frame(key, reading, notices, names);
  view.add(picks, n);
  return view;
}

/** With the reading and the notices of the first request. */
async function entries(parameters, start, end, signal) {
  const picks = [];
  let first;
  for (let offset = start; offset < end && offset === start + picks.length; offset += PAGE) {
    const page = { offset, n: Math.min(end - offset, PAGE), explain: true, language };
    const answer = await get("recommend", [...parameters, ...Object.entries(page)], signal);
    picks.push(...answer.items);
    first ??= answer;
  }
  return { ...first, picks };
}

function frame(key, reading, notices, names) {
  const [heading, cards, end] = [el("h2", { tabindex: -1 }), el("ol", { class: "cards" }), el("div")];
  const onclick = () => go({ n: length() + STEP }, { replace: true });
  const more = el("button", { class: "more", onclick }, say("more"));
  const notes = el(
    "details",
    { class: "notes" },
    el("summary", {}, say("notes")),
    notices.map((notice) => el("p", { lang: "en" }, notice)),
  );
  return {
    key,
    reading,
    length: 0,
    node: el("div", {}, heading, tags(reading, names), cards, end, notices.length > 0 && notes),

    add(picks, wanted) {
      // A change to the model between two pages can bring an item again.
      const listed = new Set([...cards.children].map(({ dataset }) => dataset.item));
      const added = picks.filter(({ item }) => !listed.has(item)).map((pick) => card(pick));
      cards.append(...added);
      this.length += picks.length;
      this.title = this.length ? say("top", { items: counted(cards.children.length) }) : say("no_results");
      heading.textContent = this.title;
      if (document.activeElement === more)
        (added[0] ?? cards.lastChild).querySelector("a").focus({ preventScroll: true });
      if (!this.length) fill(end, empty());
      else if (this.length < wanted) fill(end, el("p", { class: "more muted" }, say("the_end")));
      else if (!more.parentNode) fill(end, more);
    },
  };
}

const empty = () =>
  state(
    say("nothing_matches"),
    say("too_narrow"),
    String(asked(withoutFilters())) !== String(asked()) &&
      el("button", { class: "primary", onclick: () => go(withoutFilters()) }, say("clear")),
  );
