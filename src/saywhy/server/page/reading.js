// What a list goes by: the address's own fields, and what was read in the typed request.
// A part of the request is taken back by naming it in `ignore`, so the typed words never change.

import { go, value, values } from "./address.js";
import { get } from "./api.js";

const NOTHING = { contexts: [], where: [], wishes: [], liked: [] };
let reading = NOTHING;

export const setReading = (latest) => (reading = latest ?? NOTHING);

/** What the request gives a field, and is not yet taken back. */
function read(field) {
  const { contexts, where, wishes, liked } = reading;
  const parts = { context: contexts, where, liked, wishes: wishes.map(({ text }) => text) }[field] ?? [];
  return parts.filter((part) => !values("ignore").includes(part));
}

export const inForce = (field) => [...new Set([...values(field), ...read(field)])];

/** The changes that replace some of a field's values, whether they were chosen or typed. */
export const replacing = (field, old, fresh = []) => ({
  [field]: [...values(field).filter((own) => !old.includes(own)), ...fresh],
  ignore: [...values("ignore"), ...read(field).filter((part) => old.includes(part))],
});

export const withoutFilters = () => ({
  ...replacing("where", inForce("where")),
  exclude: null,
  near: null,
  within: null,
  at_most: null,
});

export function condition(text) {
  const [, field = text, sign = "", operand = ""] = text.match(/^(.*?)(<=|>=|!=|==?|<|>)(.*)$/s) ?? [];
  return { field: field.trim().toLowerCase(), sign: sign.replace("==", "="), operand: operand.trim() };
}

/** Sends a request whole. Where it and an earlier choice disagree, it wins, as the later word. */
export async function request(text) {
  go({ text, ignore: null });
  if (!text || !(value("context") || value("where"))) return;
  const alone = await get("recommend", { text, n: 1 }).catch(() => null);
  if (!alone || value("text") !== text || value("item") || value("ignore")) return;
  const fields = alone.reading.where.map((part) => condition(part).field);
  const where = values("where").filter((own) => !fields.includes(condition(own).field));
  const context = alone.reading.contexts.length ? [] : values("context");
  if (where.length < values("where").length || context.length < values("context").length)
    go({ where, context }, { replace: true });
}
