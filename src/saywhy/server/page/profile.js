// An item's page: what reviewers say of it, and the items like it.

import { link, names, query } from "./address.js";
import { get } from "./api.js";
import { card, profilesOf } from "./cards.js";
import { byId, el, fill } from "./dom.js";
import { facts } from "./evidence.js";
import { heatmap } from "./heatmap.js";
import { state } from "./states.js";
import { nameOf } from "./words.js";

const SIMILAR = 6;

export async function showProfile(noun, signal) {
  const item = query().get("item");
  const [profile, similar] = await Promise.all([
    get("item", { item }, signal),
    get("similar", { item, n: SIMILAR }, signal),
  ]);
  const profiles = await profilesOf(
    similar.items.map((pick) => pick.item),
    signal,
  );
  signal.throwIfAborted();

  const heading = el("h1", { tabindex: -1 }, nameOf(profile, noun));
  const cards = similar.items.map((pick) => card(pick, profiles.get(pick.item), noun));
  document.title = `${heading.textContent} · saywhy`;
  fill(
    byId("profile"),
    link({ item: null }, { class: "back" }, "Back to the list"),
    heading,
    facts(profile),
    el("h2", {}, "What reviewers say"),
    profile.verdicts.length
      ? [
          el("p", { class: "muted" }, "The share of opinions that are positive. Choose a cell to read them."),
          heatmap(profile.verdicts, names("context")[0]),
        ]
      : state("No opinions yet", `No review of this ${noun} gives one.`),
    el("h2", {}, `Similar ${noun}s`),
    cards.length
      ? el("ol", { class: "cards similar" }, cards)
      : state("None to show", similar.notices.join(" ")),
  );
}
