// The page's own words, in the visitor's language, and how numbers, names and dates are written.

import { value } from "./address.js";
import { get } from "./api.js";

export const LANGUAGES = { en: "English", de: "Deutsch", es: "Español", fr: "Français", nl: "Nederlands" };

export const language = [value("language") ?? "", ...navigator.languages, "en"]
  .map((tag) => tag.toLowerCase().split("-")[0])
  .find((code) => Object.hasOwn(LANGUAGES, code));

const phrases = await get(`page/words/${language}.json`);
const names = new Map(Object.entries(phrases.names));
const PLURAL = new Intl.PluralRules(language);
const MONTH = new Intl.DateTimeFormat(language, { month: "short", year: "numeric", timeZone: "UTC" });

const counted = new Intl.NumberFormat(language).format;

/** A phrase with its {blanks} filled. One with two forms is chosen by `count`. */
export function say(key, blanks = {}) {
  const forms = [phrases[key]].flat();
  const phrase = PLURAL.select(blanks.count) === "one" ? forms[0] : forms.at(-1);
  return phrase.replaceAll(/{(\w+)}/g, (_, name) =>
    name === "count" ? counted(blanks.count) : blanks[name],
  );
}

/** With no comma in a year. */
export const number = (amount) =>
  amount.toLocaleString(language, { maximumFractionDigits: 2, useGrouping: "min2" });
export const fixed = (amount, digits, options) =>
  amount.toLocaleString(language, {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
    ...options,
  });
export const percent = (share) => `${Math.round(100 * share)}%`;
export const month = (date) => MONTH.format(new Date(date));
export const listing = (words, type = "conjunction") => new Intl.ListFormat(language, { type }).format(words);
export const quoted = (text) => say("quoted", { text });
export const sentence = (text) => text.replace(/^\p{L}/u, (letter) => letter.toUpperCase());

/** Takes the model's names for its aspects and contexts, where the page has none. */
export function learnNames(given) {
  for (const [name, called] of Object.entries(given))
    if (called !== name && !names.has(name)) names.set(name, called);
}

/** What a context, an aspect or a field is called. */
export const label = (name) => sentence(names.get(name) ?? name.replaceAll(/[-_]/g, " "));
