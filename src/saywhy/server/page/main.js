// Puts the page into the visitor's language, and starts it.

import { query, value } from "./address.js";
import { buildControls } from "./controls.js";
import { byId, el, fill } from "./dom.js";
import { buildFinder } from "./finder.js";
import { loadSite } from "./site.js";
import { failure } from "./states.js";
import { followAddress } from "./views.js";
import { LANGUAGES, language, say } from "./words.js";

document.documentElement.lang = language;
for (const element of document.querySelectorAll("[data-text], [data-label]")) {
  const { text, label, hint } = element.dataset;
  if (text) element.textContent = say(text);
  if (label) element.ariaLabel = say(label);
  if (hint) element.placeholder = say(hint);
}
if (value("language")) document.querySelector(".brand").search = `language=${language}`;

const option = ([code, name]) => el("option", { value: code, lang: code, selected: code === language }, name);
fill(byId("language"), Object.entries(LANGUAGES).map(option)).addEventListener("change", ({ target }) =>
  location.replace(`./?${query({ language: target.value })}`),
);

try {
  await loadSite();
  buildControls();
  buildFinder();
  followAddress();
} catch (error) {
  const notice = failure(error, () => location.reload());
  fill(byId("profile"), notice).hidden = false;
  document.querySelector("main").ariaBusy = false;
}
