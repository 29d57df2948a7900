// Shows what the address asks for. A view is kept with its entry in the history, so Back finds it as it was left.

import { noteScroll, refresh, value } from "./address.js";
import { syncControls } from "./controls.js";
import { byId, fill, latestOnly } from "./dom.js";
import { listView } from "./list.js";
import { profileView } from "./profile.js";
import { setReading } from "./reading.js";
import { failure } from "./states.js";

const KEPT = 30;
const main = document.querySelector("main");
const views = new Map();
const next = latestOnly();
let shown;

export function followAddress() {
  history.scrollRestoration = "manual";
  if (!history.state) history.replaceState({ id: Math.random(), depth: 0 }, "");
  addEventListener("addresschange", () => show(false));
  addEventListener("popstate", () => show(true));
  addEventListener("beforeunload", noteScroll);
  show(true);
}

async function show(returning) {
  const kept = returning ? views.get(history.state.id) : undefined;
  const signal = next();
  const isItem = Boolean(value("item"));
  if (shown) shown.left = { scroll: scrollY, focus: document.activeElement };
  main.ariaBusy = true;
  syncControls();
  let view;
  try {
    view = kept ?? (await (isItem ? profileView(signal) : listView(shown, signal)));
    views.delete(history.state.id);
    views.set(history.state.id, view);
    if (views.size > KEPT) views.delete(views.keys().next().value);
  } catch (error) {
    if (signal.aborted) return;
    views.delete(history.state.id);
    view = { node: failure(error, refresh) };
  }
  // After a reload, only the history knows how far a view was scrolled.
  const left = kept?.left ?? (returning && history.state.scroll && history.state);
  draw(Object.assign(view, { isItem }), left);
  main.ariaBusy = false;
}

function draw(view, left) {
  const [before, focused] = [shown, document.activeElement];
  const place = [...(before?.node.querySelectorAll(".card") ?? [])].findIndex((card) =>
    card.contains(focused),
  );
  shown = view;
  [byId("list").hidden, byId("profile").hidden] = [view.isItem, !view.isItem];
  const holder = byId(view.isItem ? "profile" : "results");
  if (holder.firstChild !== view.node) fill(holder, view.node);
  setReading(view.reading);
  syncControls();
  document.title = [view.isItem ? view.title : (value("text") ?? view.title), "saywhy"]
    .filter(Boolean)
    .join(" · ");
  byId("status").textContent = view.title ?? "";

  const heading = view.node.querySelector("h1, h2");
  if (left) {
    left.focus?.focus({ preventScroll: true });
    scrollTo(0, left.scroll);
  } else if (before && (view.isItem || before.isItem)) {
    heading.focus({ preventScroll: true });
    scrollTo(0, 0);
  } else if (!focused.isConnected) {
    // The focused button is gone: go on from the card that took its card's place, or else from the top.
    (view.node.querySelectorAll(".card h3 a")[place] ?? heading).focus({ preventScroll: true });
  }
}
