// Saying that one liked an item, disliked it, or wants it hidden.

import { go, value, values } from "./address.js";
import { el } from "./dom.js";
import { say } from "./words.js";

const ACTIONS = { liked: "like", disliked: "dislike", exclude: "hide" };

/** A button for each of these fields. To press one again changes nothing: its tag takes it back. */
export function feedback(item, name, fields = ["liked", "disliked"]) {
  return fields.map((field) => {
    function onclick({ detail, currentTarget }) {
      if (detail > 1) return; // By a double click's second half, another item may have taken this one's place.
      currentTarget.classList.add("chosen");
      const others = Object.keys(ACTIONS).map((key) => [key, values(key).filter((id) => id !== item)]);
      go({ ...Object.fromEntries(others), [field]: [...values(field), item], n: value("n") });
    }
    const text = say(ACTIONS[field]);
    return el("button", { class: "quiet", onclick, "aria-label": `${text}: ${name}` }, text);
  });
}
