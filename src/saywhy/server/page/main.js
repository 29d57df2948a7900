// Shows what the address asks for, whenever it changes.

import { query } from "./address.js";
import { get } from "./api.js";
import { buildControls } from "./controls.js";
import { byId, fill } from "./dom.js";
import { buildFinder } from "./finder.js";
import { showList } from "./list.js";
import { showProfile } from "./profile.js";
import { failure } from "./states.js";
import { nounOf } from "./words.js";

const RARE = 0.005; // A context with no more than this share of the reviews gets no chip.
const main = document.querySelector("main");

async function start() {
  const summary = await get("summary");
  const profiles = await Promise.all(summary.contexts.map((context) => get("context", { context })));
  const contexts = new Map(profiles.map((profile) => [profile.context, profile]));
  const common = summary.contexts.filter((name) => contexts.get(name).reviews > RARE * summary.reviews);
  const syncControls = buildControls(summary, common);
  const noun = nounOf(summary);
  let latest;

  async function show() {
    latest?.abort();
    const { signal } = (latest = new AbortController());
    const isItem = query().has("item");
    main.ariaBusy = "true";
    syncControls();
    try {
      await (isItem ? showProfile(noun, signal) : showList(noun, contexts, signal));
    } catch (error) {
      if (signal.aborted) return;
      byId("heading").textContent = "";
      fill(byId(isItem ? "profile" : "results"), failure(error, show));
    }
    reveal(isItem);
  }

  buildFinder(noun);
  addEventListener("popstate", show);
  show();
}

let listScroll = 0;

/** Switch between the two views. The list comes back as it was left. */
function reveal(isItem) {
  const [list, profile] = [byId("list"), byId("profile")];
  const [leaving, returning] = [isItem && !list.hidden, !isItem && !profile.hidden];
  if (leaving) listScroll = scrollY;
  [list.hidden, profile.hidden] = [isItem, !isItem];
  main.ariaBusy = "false";
  if (isItem || returning) {
    scrollTo(0, isItem ? 0 : listScroll);
    (isItem ? profile.querySelector("h1") : byId("heading"))?.focus({ preventScroll: true });
  }
}

history.scrollRestoration = "manual";
start().catch((error) => {
  fill(
    byId("profile"),
    failure(error, () => location.reload()),
  );
  reveal(true);
});
