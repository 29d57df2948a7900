// What the model holds, and what its items are called.

import { value } from "./address.js";
import { get } from "./api.js";
import { language, learnNames, number, say, sentence } from "./words.js";

const NOUNS = ["hotel", "restaurant", "book", "product"];
const names = new Map();

/** The model's summary, and as `suggested` its example requests, common contexts and first conditions. */
export const site = {};

export async function loadSite() {
  const [summary, suggested] = await Promise.all([get("summary"), get("suggestions", { language })]);
  Object.assign(site, summary, { suggested });
  learnNames(suggested.names);
}

/** The conditions that keep items with no name out of lists, unless the visitor asked for those too. */
export const namedOnly = () => (value("unnamed") ? [] : site.suggested.where);

const noun = (count) => say(NOUNS.includes(site.domain) ? site.domain : "item", { count });

export const counted = (count) => `${number(count)} ${noun(count)}`;

/** An item with no name is called by its kind and its id. */
export function nameOf({ item, name }) {
  names.set(item, name === item ? `${sentence(noun(1))} ${item}` : name);
  return names.get(item);
}

/** The names of items that only an address mentions. */
export async function namesOf(items, signal) {
  const find = async (item) => nameOf((await get("items", { item }, signal))[0]);
  const found = items.map(async (item) => [item, names.get(item) ?? (await find(item).catch(() => item))]);
  return new Map(await Promise.all(found));
}
