// Finding an item by its name as one types, to open it, like it or dislike it.

import { link } from "./address.js";
import { get } from "./api.js";
import { byId, el } from "./dom.js";
import { feedback } from "./feedback.js";
import { nameOf } from "./site.js";
import { loadInto } from "./states.js";
import { say } from "./words.js";

const MATCHES = 8;

export function buildFinder() {
  const finder = byId("finder");
  const [input, output] = finder.children;
  const load = loadInto(output);

  function row(match) {
    const name = nameOf(match);
    return el("li", {}, link({ item: match.item }, {}, name), feedback(match.item, name));
  }

  async function matches(signal) {
    if (!input.value.trim()) return null;
    const found = await get("search", { name: input.value, n: MATCHES }, signal);
    return found.length ? el("ul", {}, found.map(row)) : el("p", { class: "muted" }, say("no_such_name"));
  }

  function close() {
    if (finder.contains(document.activeElement)) input.focus();
    input.value = "";
    load(matches);
  }

  input.addEventListener("input", () => load(matches));
  finder.addEventListener("keydown", (event) => {
    const stops = [input, ...output.querySelectorAll("a")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      stops[stops.indexOf(event.target.closest("li")?.firstChild ?? input) + step]?.focus();
    } else if (event.key === "Enter" && event.target === input) stops[1]?.click();
    else if (event.key === "Escape") close();
  });
  // Safari would drop the focus, and so the list.
  output.addEventListener("mousedown", (event) => event.preventDefault());
  for (const type of ["popstate", "addresschange"]) addEventListener(type, close);
  byId("known").addEventListener("click", () => input.focus());
}
