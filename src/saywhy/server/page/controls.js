// The request box, contexts, filters and sliders. Each writes to the address, and is set from what is in force.

import { go, refresh, value, values } from "./address.js";
import { byId, el, fill } from "./dom.js";
import { isShown } from "./facts.js";
import { condition, inForce, replacing, request } from "./reading.js";
import { counted, site } from "./site.js";
import { label, language, number, percent, say } from "./words.js";

const LISTED_VALUES = 500; // A field with this many has more than the summary lists.
const CARE = [null, "a_little", "a_lot", "most"];
const syncs = [];

export const syncControls = () => syncs.forEach((sync) => sync());

export function buildControls() {
  const { contexts, requests, where } = site.suggested;
  const reviews = say("reviews", { count: site.reviews });
  const example = (text) => el("button", { class: "quiet", onclick: () => request(text) }, text);
  byId("size").textContent = say("size", { reviews, items: counted(site.items) });
  requestBox();
  fill(byId("examples"), requests.length > 0 && [say("try"), requests.map(example)]);
  fill(byId("contexts"), contexts.length > 0 && [null, ...contexts].map(contextChip));
  fill(
    byId("refine").lastElementChild,
    group(
      "filters",
      site.fields.filter(({ name }) => isShown(name)).map(filter),
      where.length > 0 && unnamed(),
    ),
    group("matters", site.aspects.map(priority)),
    group("the_list", variety(), user()),
  );
  const wide = matchMedia("(width >= 52rem)");
  const unfold = () => (byId("refine").open = wide.matches);
  wide.addEventListener("change", unfold);
  unfold();
  byId("skip").addEventListener("click", () => byId("results").querySelector("h2")?.focus());
}

function group(title, ...fields) {
  const present = fields.flat().filter(Boolean);
  return present.length > 0 && el("fieldset", {}, el("legend", {}, say(title)), present);
}

/** Shows a value whenever it changes, and at no other time, so that what is being typed stays. */
function showing(current, show) {
  let shown;
  syncs.push(() => shown !== current() && show((shown = current())));
}

/** A field whose `current` value is shown, and whose new value goes through `changes`. */
function bound(control, current, changes) {
  control.addEventListener("change", () => go(changes(control.value)));
  showing(current, (text) => (control.value = text));
  return control;
}

function requestBox() {
  const box = byId("request").elements.text;
  showing(
    () => value("text") ?? "",
    (text) => (box.value = text),
  );
  byId("request").addEventListener("submit", (event) => {
    event.preventDefault();
    if (box.value.trim() === (value("text") ?? "")) refresh();
    else request(box.value.trim());
    if (matchMedia("(pointer: coarse)").matches) box.blur(); // Puts a phone's keyboard away.
  });
}

function contextChip(context) {
  const chosen = () => (context ? inForce("context").includes(context) : !inForce("context").length);
  function onclick({ shiftKey }) {
    const others = shiftKey && context ? inForce("context").filter((name) => name !== context) : [];
    go(replacing("context", inForce("context"), [...others, !chosen() && context]));
  }
  const button = el("button", { onclick }, context ? label(context) : say("anyone"));
  showing(chosen, (pressed) => (button.ariaPressed = pressed));
  return button;
}

/** A control for a field's conditions of one sign. A chosen condition overrides all typed ones on its field. */
function conditioned(control, name, sign, spelled = (operands) => operands[0] ?? "") {
  const own = () => inForce("where").filter((text) => condition(text).field === name.toLowerCase());
  const signed = (wanted) => own().filter((text) => (condition(text).sign === sign) === wanted);
  return bound(
    control,
    () => spelled(signed(true).map((text) => condition(text).operand)),
    (operand) => replacing("where", own(), [...signed(false), operand && name + sign + operand]),
  );
}

function filter({ name, values: known, low, high }, place) {
  if (low !== null) {
    const end = (sign, key, hint) => {
      const named = { placeholder: number(hint), "aria-label": say(key, { field: label(name) }) };
      return conditioned(el("input", { type: "number", step: "any", ...named }), name, sign);
    };
    const ends = el("div", { class: "range" }, end(">=", "from", low), "–", end("<=", "up_to", high));
    return el("div", { class: "field" }, label(name), ends);
  }
  const options = known
    .toSorted(new Intl.Collator(language).compare)
    .map((text) => el("option", { value: text }, ["true", "false"].includes(text) ? say(text) : text));
  if (known.length >= LISTED_VALUES) {
    const input = el("input", { list: `values-${place}`, placeholder: say("any") });
    const hints = el("datalist", { id: `values-${place}` }, options);
    return el("label", { class: "field" }, label(name), conditioned(input, name, "="), hints);
  }
  // A request can give several values, or one that no item has.
  const other = el("option");
  function spelled(operands) {
    const text = operands.join(" / ");
    const listed = ["", ...known].find((one) => one.toLowerCase() === text.toLowerCase());
    if (listed === undefined) select.append(fill(other, text));
    else other.remove();
    return listed ?? text;
  }
  const any = el("option", { value: "" }, say("any"));
  const select = el("select", { "aria-label": label(name) }, any, options);
  return el("label", { class: "field" }, label(name), conditioned(select, name, "=", spelled));
}

function unnamed() {
  const box = el("input", { type: "checkbox", onchange: () => go({ unnamed: box.checked && 1 }) });
  showing(
    () => Boolean(value("unnamed")),
    (checked) => (box.checked = checked),
  );
  return el("label", { class: "tick" }, box, say("unnamed_too"));
}

function priority(aspect) {
  const own = () => values("care").filter((care) => care.split("=")[0] === aspect);
  return slider(
    label(aspect),
    { max: CARE.length - 1 },
    (step) => say(CARE[step]),
    () => own().map((care) => care.split("=")[1] ?? "1")[0] ?? "0",
    (step) => replacing("care", own(), [Number(step) && `${aspect}=${step}`]),
  );
}

const variety = () =>
  slider(
    say("variety"),
    { max: 1, step: 0.1 },
    percent,
    () => value("diversity") ?? "0",
    (share) => ({ diversity: Number(share) }),
  );

function slider(name, limits, describe, current, changes) {
  const input = bound(
    el("input", { type: "range", min: 0, "aria-label": name, ...limits }),
    current,
    changes,
  );
  const output = el("span", { class: "muted", "aria-hidden": "true" });
  function show() {
    output.textContent = input.valueAsNumber ? describe(input.valueAsNumber) : "";
    input.ariaValueText = output.textContent || say("no_preference");
    input.style.setProperty("--share", input.value / input.max);
  }
  input.addEventListener("input", show);
  showing(current, show);
  return el("label", { class: "slider" }, name, output, input);
}

function user() {
  const input = bound(
    el("input", { autocomplete: "off", placeholder: say("user_hint") }),
    () => value("user") ?? "",
    (id) => ({ user: id }),
  );
  return el("label", { class: "field" }, say("user"), input);
}
