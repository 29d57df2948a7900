// Finding an item by its name, as one types.

import { link } from "./address.js";
import { get } from "./api.js";
import { byId, el, fill } from "./dom.js";
import { nameOf, sentence } from "./words.js";

const MATCHES = 8;

export function buildFinder(noun) {
  const finder = byId("finder");
  const [input, list] = finder.children;
  const note = (text) => el("li", { class: "muted" }, text);

  async function matches(name) {
    const found = await get("search", { name, n: MATCHES });
    const rows = found.map((match) => el("li", {}, link({ item: match.item }, {}, nameOf(match, noun))));
    return rows.length ? rows : note(`No ${noun} has that name.`);
  }

  function close() {
    input.value = "";
    fill(list);
  }

  input.addEventListener("input", async () => {
    const name = input.value;
    const rows = name.trim() && (await matches(name).catch((error) => note(sentence(error.message))));
    if (name === input.value) fill(list, rows);
  });
  finder.addEventListener("keydown", (event) => {
    const stops = [input, ...list.querySelectorAll("a")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      stops[stops.indexOf(event.target) + step]?.focus();
    } else if (event.key === "Enter" && event.target === input) stops[1]?.click();
    else if (event.key === "Escape") {
      input.focus();
      close();
    }
  });
  list.addEventListener("mousedown", (event) => event.preventDefault()); // Safari would drop the focus, and so the list.
  addEventListener("popstate", close);
}
