// An item's stars, its number of reviews, and its fields.

import { el } from "./dom.js";
import { fixed, label, number, say } from "./words.js";

/** Whether a field means anything to a visitor. */
export const isShown = (name) => !/(^|\.)(available|lat|latitude|lon|lng|long|longitude)$/i.test(name);

export function facts({ rating, reviews, distance, attributes }, most = Infinity) {
  const fields = Object.entries(attributes).filter(([name]) => isShown(name));
  return el(
    "ul",
    { class: "facts" },
    rating !== null &&
      el("li", { class: "stars" }, fixed(rating, 1), el("span", { class: "unseen" }, ` ${say("stars")}`)),
    el("li", {}, say("reviews", { count: reviews })),
    distance != null && el("li", {}, `${fixed(distance, 1)} km`),
    attributes.available === false && el("li", {}, say("unavailable")),
    fields.slice(0, most).map(([name, value]) => el("li", { title: label(name) }, fact(name, value))),
  );
}

function fact(name, value) {
  if (typeof value === "number") return `${label(name)} ${number(value)}`;
  if (typeof value === "boolean") return `${label(name)}: ${say(value)}`;
  return [value].flat().join(", ");
}
