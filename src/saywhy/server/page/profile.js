// An item's page: a box to ask its reviews, its pros and cons, its heat map, and the items like it.

import { link, note, value } from "./address.js";
import { get } from "./api.js";
import { card, sign } from "./cards.js";
import { choice, el, readyToDraw } from "./dom.js";
import { facts } from "./facts.js";
import { feedback } from "./feedback.js";
import { busiestContexts, heatmap } from "./heatmap.js";
import { questionBox } from "./question.js";
import { quote, quoteBrowser } from "./quotes.js";
import { nameOf, namedOnly } from "./site.js";
import { loadInto } from "./states.js";
import { label, language, say, sentence } from "./words.js";

const SIMILAR = 6;

export async function profileView(signal) {
  const [item, among] = [value("item"), value("among") ?? ""];
  const [profile, similar] = await Promise.all([
    get("item", { item, context: among, language }, signal),
    get("similar", { item, n: SIMILAR, where: namedOnly(), language }, signal),
  ]);
  await readyToDraw(signal);

  const title = nameOf(profile);
  const section = (key, ...content) => el("section", {}, el("h2", {}, say(key)), content);
  const cards = similar.items.map((pick) => card(pick, false));
  const node = el(
    "div",
    {},
    link({ item: null }, { class: "back" }, say("back")),
    el("h1", { tabindex: -1 }, title),
    facts(profile),
    el("div", { class: "feedback" }, feedback(item, title)),
    profile.reviews > 0 && section("ask_title", questionBox(profile)),
    section("pros_and_cons", prosAndCons(profile, among)),
    profile.verdicts.length > 0 && section("at_a_glance", heatmap(item, profile.verdicts)),
    cards.length > 0 && section("similar", el("ol", { class: "cards similar" }, cards)),
  );
  return { node, title };
}

function prosAndCons(profile, among) {
  const { item, verdicts } = profile;
  const sides = ({ pros, cons }, context) => [
    points("pro", pros, { item, context }),
    points("con", cons, { item, context }),
  ];
  const columns = el("div", { class: "columns" }, sides(profile, among));
  const load = loadInto(columns);

  function narrow(context) {
    note({ among: context });
    load(async (signal) => sides(await get("item", { item, context, language }, signal), context));
  }

  const contexts = [...new Set([...busiestContexts(verdicts), among])].filter(Boolean);
  const options = [["", say("all_reviews")], ...contexts.map((context) => [context, label(context)])];
  return [contexts.length > 0 && choice(say("whose"), options, among, narrow), columns];
}

function points(kind, found, subject) {
  const rows = found.map((one) => point(kind, one, subject));
  return el(
    "div",
    { class: `panel ${kind}` },
    el("h3", {}, say(`${kind}s`)),
    rows.length ? el("ul", { class: "reasons" }, rows) : el("p", { class: "muted" }, say(`no_${kind}s`)),
  );
}

function point(kind, { topic, positive, negative, quotes }, subject) {
  const counts = [say("praised", { count: positive }), say("complained", { count: negative })];
  const told = counts.filter((_, side) => [positive, negative][side]);
  const first = el("div", {}, quotes.slice(0, 1).map(quote));
  const named = { "aria-label": `${say("all_quotes")}: ${topic}`, "aria-expanded": "false" };
  const toggle = el("button", { class: "quiet", onclick, ...named }, say("all_quotes"));
  let browser;

  function onclick() {
    browser ??= quoteBrowser(
      { ...subject, topic },
      { positive, negative },
      kind === "pro" ? "for" : "against",
    );
    const [leaving, coming] = first.parentNode ? [first, browser] : [browser, first];
    leaving.replaceWith(coming);
    toggle.ariaExpanded = coming === browser;
  }

  const tally = (kind === "pro" ? told : told.toReversed()).join(", ");
  const head = el(
    "div",
    { class: "point" },
    el("p", {}, el("strong", {}, sentence(topic)), " ", tally),
    toggle,
  );
  return el("li", { class: kind }, sign(kind), el("div", {}, head, first));
}
