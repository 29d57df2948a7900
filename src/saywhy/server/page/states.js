// What is shown in place of an answer.

import { go, value } from "./address.js";
import { keepToken } from "./api.js";
import { el, fill, latestOnly, readyToDraw } from "./dom.js";
import { say, sentence } from "./words.js";

export const state = (title, text, ...actions) =>
  el(
    "div",
    { class: "state", role: "alert" },
    el("h2", { tabindex: -1 }, title),
    el("p", { class: "muted" }, text),
    actions,
  );

/** The server names a cause in English. */
const cause = ({ status, message }) =>
  status ? el("span", { lang: "en" }, sentence(message).replace(/[^.?]$/, "$&.")) : say("unreachable");

export function failure(error, retry) {
  const { status, message } = error;
  if (status === 401) return tokenForm(message.startsWith("that is not"), retry);
  if (status >= 400 && status < 500) {
    const home = el("a", { href: document.querySelector(".brand").href }, say("start_again"));
    return state(say(status === 404 ? "not_found" : "refused"), cause(error), home);
  }
  return state(say("failed"), cause(error), el("button", { class: "primary", onclick: retry }, say("retry")));
}

/** A failure of one part of the page, in a line. */
export const problem = (error, retry) => [
  cause(error),
  el("button", { class: "quiet", onclick: retry }, say("retry")),
];

/** Gives a function that fills the element with what the latest `work` gives, or with why it failed. */
export function loadInto(element) {
  const next = latestOnly();
  return async function load(work) {
    const signal = next();
    element.ariaBusy = true;
    try {
      const content = await work(signal);
      await readyToDraw(signal);
      fill(element, content);
    } catch (error) {
      if (signal.aborted) return;
      fill(
        element,
        problem(error, () => load(work)),
      );
    }
    element.ariaBusy = false;
  };
}

function tokenForm(refused, retry) {
  const input = el("input", {
    type: "password",
    "aria-label": say("token"),
    placeholder: say("token"),
    autocomplete: "off",
    required: true,
  });
  function onsubmit(event) {
    event.preventDefault();
    keepToken(input.value.trim());
    retry();
  }
  return state(
    say(refused ? "wrong_token" : "private"),
    say("needs_token", { user: value("user") }),
    el("form", { onsubmit }, input, el("button", { class: "primary" }, say("unlock"))),
    el("button", { class: "quiet", onclick: () => go({ user: null }) }, say("without_user")),
  );
}
