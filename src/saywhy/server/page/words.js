// How numbers, names and dates are written.

const MONTH = new Intl.DateTimeFormat("en", { month: "short", year: "numeric", timeZone: "UTC" });
const LIST = new Intl.ListFormat("en-GB");

export const number = (value) => value.toLocaleString("en", { maximumFractionDigits: 2 });
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.round(100 * share)}%`;
export const month = (date) => MONTH.format(new Date(date));
export const listing = (words) => LIST.format(words);
export const sentence = (text) => text.replace(/^\p{L}/u, (letter) => letter.toUpperCase());
export const label = (name) => sentence(name.replaceAll(/[-_]/g, " "));

/** What the model's items are. */
export const nounOf = ({ domain }) =>
  ["hotel", "restaurant", "book", "product"].includes(domain) ? domain : "item";

/** An item with no name goes by its id, which needs a noun when it is only digits. */
export const nameOf = ({ item, name }, noun) =>
  name === item && /^\d+$/.test(item) ? `${label(noun)} ${item}` : name;
