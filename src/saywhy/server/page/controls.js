// The request box, chips, filters and sliders. Each writes to the address, and has a `sync` that reads it back.

import { go, names, query } from "./address.js";
import { byId, el, fill } from "./dom.js";
import { count, label, nounOf, number } from "./words.js";

const LISTED_VALUES = 500; // A field with this many has more than the summary lists.
const CARE = ["", "a little", "a lot", "most"];
const EXAMPLES = {
  hotel: "quiet, near the beach, with the kids",
  restaurant: "cosy, good wine, for an anniversary",
};

/** Builds the controls, and gives the function that sets them from the address. */
export function buildControls(summary, contexts) {
  const syncs = [];

  function bound(element, sync) {
    syncs.push(sync);
    return element;
  }

  function requestBox() {
    const box = editing("text", "", byId("request").elements.text);
    box.placeholder =
      summary.domain in EXAMPLES ? `Try: ${EXAMPLES[summary.domain]}` : "Say it in your own words";
    byId("request").addEventListener("submit", (event) => {
      event.preventDefault();
      if (matchMedia("(pointer: coarse)").matches) box.blur(); // Puts a phone's keyboard away.
    });
  }

  function chip(context) {
    function onclick({ shiftKey }) {
      const others = shiftKey && context ? names("context").filter((name) => name !== context) : [];
      go({ context: [...others, names("context").includes(context) ? null : context] });
    }
    const chosen = () => (context ? names("context").includes(context) : !query().has("context"));
    const button = el("button", { onclick }, label(context ?? "anyone"));
    return bound(button, () => button.setAttribute("aria-pressed", chosen()));
  }

  /** A control for the part after the prefix, in those of a field's values that begin with it. */
  function editing(field, prefix, control, blank = "") {
    const values = (own) =>
      (field === "care" ? strengths() : query().getAll(field)).filter((v) => v.startsWith(prefix) === own);
    control.addEventListener("change", () => {
      go({ [field]: [...values(false), control.value !== blank && prefix + control.value] });
    });
    return bound(control, () => (control.value = values(true)[0]?.slice(prefix.length) ?? blank));
  }

  function filter({ name, values, low, high }, place) {
    if (low !== null) {
      const end = (sign, word, hint) => {
        const attributes = {
          type: "number",
          step: "any",
          placeholder: number(hint),
          "aria-label": `${word} ${name}`,
        };
        return editing("where", name + sign, el("input", attributes));
      };
      const ends = el("div", { class: "range" }, end(">=", "Lowest", low), "to", end("<=", "Highest", high));
      return el("div", { class: "field" }, label(name), ends);
    }
    const options = values
      .toSorted((a, b) => a.localeCompare(b))
      .map((value) => el("option", { value }, value));
    const open = values.length >= LISTED_VALUES;
    const control = open
      ? el("input", { list: `values-${place}`, placeholder: "Any" })
      : el("select", { "aria-label": label(name) }, el("option", { value: "" }, "Any"), options);
    const hints = open && el("datalist", { id: `values-${place}` }, options);
    return el("label", { class: "field" }, label(name), editing("where", `${name}=`, control), hints);
  }

  function slider(name, field, prefix, limits, describe) {
    const input = el("input", { type: "range", min: 0, "aria-label": name, ...limits });
    editing(field, prefix, input, "0");
    const output = el("span", { class: "muted", "aria-hidden": "true" });
    function show() {
      output.textContent = describe(Number(input.value));
      input.setAttribute("aria-valuetext", output.textContent || "no preference");
      input.style.setProperty("--share", input.value / input.max);
    }
    input.addEventListener("input", show);
    return bound(el("label", { class: "slider" }, name, output, input), show);
  }

  const group = (title, ...fields) =>
    fields.flat().length > 0 && el("fieldset", {}, el("legend", {}, title), fields);
  const fields = summary.fields.filter(({ name }) => name !== "available");
  const care = (aspect) =>
    slider(label(aspect), "care", `${aspect}=`, { max: CARE.length - 1 }, (n) => CARE[n]);
  const user = el("input", { autocomplete: "off", placeholder: "Go by their reviews" });

  requestBox();
  byId("size").textContent =
    `${count(summary.reviews, "review")} of ${count(summary.items, nounOf(summary))}, read for you. Every pick says why.`;
  fill(byId("contexts"), contexts.length > 0 && [null, ...contexts].map(chip));
  fill(
    byId("refine").lastElementChild,
    group("Filters", fields.map(filter)),
    group("What matters", summary.aspects.map(care)),
    group(
      "The list",
      slider("Diversity", "diversity", "", { max: 1, step: 0.1 }, (share) => (share ? number(share) : "")),
      el("label", { class: "field" }, "User id", editing("user", "", user)),
    ),
  );
  const wide = matchMedia("(width >= 52rem)");
  const unfold = () => (byId("refine").open = wide.matches);
  wide.addEventListener("change", unfold);
  unfold();
  byId("skip").addEventListener("click", () => byId("heading").focus());
  return () => syncs.forEach((sync) => sync());
}

/** The address's priorities, each with its strength spelled out. */
const strengths = () => names("care").map((care) => (care.includes("=") ? care : `${care}=1`));
