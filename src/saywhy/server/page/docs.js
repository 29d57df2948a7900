// The API's docs, drawn from openapi.json, with a form to try each operation.

import { authorization, get } from "./api.js";
import { byId, el, fill } from "./dom.js";

const SHOWN_CHARACTERS = 20_000;
const { paths, components } = await get("openapi.json");

const resolve = (schema) => (schema.$ref ? components.schemas[schema.$ref.split("/").pop()] : schema);

function typeOf(given) {
  const schema = resolve(given);
  if (schema.anyOf) return [...new Set(schema.anyOf.map(typeOf))].join(" or ");
  if (schema.items) return `list of ${typeOf(schema.items)}`;
  if (schema.prefixItems) return `[${schema.prefixItems.map(typeOf).join(", ")}]`;
  const range = "maximum" in schema ? ` from ${schema.minimum} to ${schema.maximum}` : "";
  return `${schema.type ?? "anything"}${range}${schema.default ? ` (${schema.default} by default)` : ""}`;
}

/** The fields of an object, however deep in lists it lies. */
function fields(given) {
  const { anyOf, items, properties, required = [], description } = resolve(given);
  if (anyOf || items) return (anyOf ?? [items]).map(fields);
  const row = ([name, schema]) =>
    el("li", {}, describe(name, schema, required.includes(name)), fields(schema));
  return (
    properties && [
      description && el("p", { class: "muted" }, description),
      el("ul", {}, Object.entries(properties).map(row)),
    ]
  );
}

const describe = (name, schema, required) => [
  el("code", {}, name),
  el("span", { class: "muted" }, ` ${typeOf(schema)}${required ? "" : ", optional"}. `),
  schema.description,
];

function operation(path, method, { summary, description, parameters = [], requestBody, responses }) {
  const sent = requestBody?.content["application/json"].schema;
  const [answer] = Object.values(responses[200].content);
  const body =
    sent &&
    el(
      "textarea",
      { rows: 8, "aria-label": "Body", spellcheck: "false" },
      JSON.stringify(sent.examples[0], null, 2),
    );
  const output = el("pre", { tabindex: 0, "aria-live": "polite" });

  async function onsubmit(event) {
    event.preventDefault();
    const query = new URLSearchParams([...new FormData(event.target)].filter(([, value]) => value));
    const headers = { "Content-Type": "application/json", ...authorization(byId("token").value) };
    try {
      // The body goes as typed, so that long numbers keep their digits.
      const response = await fetch(`.${path}?${query}`, { method, headers, body: body?.value });
      const isJson = response.headers.get("Content-Type") === "application/json";
      const text = isJson ? JSON.stringify(await response.json(), null, 2) : await response.text();
      output.textContent = `${response.status} ${response.statusText}\n${text.slice(0, SHOWN_CHARACTERS)}`;
    } catch (error) {
      output.textContent = error.message;
    }
  }

  const parameter = ({ name, schema, required }) =>
    el("label", {}, el("span", {}, describe(name, schema, required)), el("input", { name, required }));
  return el(
    "details",
    {},
    el("summary", {}, el("code", {}, `${method} ${path}`), el("span", { class: "muted" }, summary)),
    el("p", {}, description),
    sent && [el("h3", {}, `Takes: ${typeOf(sent)}`), fields(sent)],
    el("form", { onsubmit }, parameters.map(parameter), body, el("button", { class: "primary" }, "Send")),
    output,
    el("h3", {}, `Gives: ${typeOf(answer.schema)}`),
    fields(answer.schema),
  );
}

const operations = Object.entries(paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, details]) => [path, method.toUpperCase(), details]),
);
const groups = Map.groupBy(operations, ([, , { tags }]) => tags[0]);
fill(
  byId("operations"),
  [...groups].map(([tag, members]) => [el("h2", {}, tag), members.map((member) => operation(...member))]),
);
