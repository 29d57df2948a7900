// What is shown in place of an answer.

import { go, query } from "./address.js";
import { keepToken } from "./api.js";
import { el } from "./dom.js";
import { sentence } from "./words.js";

export const state = (title, text, ...actions) =>
  el(
    "div",
    { class: "state", role: "alert" },
    el("h3", {}, title),
    el("p", { class: "muted" }, text),
    actions,
  );

export function failure({ status, message }, retry) {
  if (status === 401) return tokenForm(message.startsWith("that is not"), retry);
  const detail = sentence(message).replace(/[^.?]$/, "$&.");
  if (status === 404) return state("Not found", detail, el("a", { href: "./" }, "Start again"));
  if (status >= 400 && status < 500)
    return state("That cannot be answered", detail, el("a", { href: "./" }, "Start again"));
  return state(
    "Something went wrong",
    detail,
    el("button", { class: "primary", onclick: retry }, "Try again"),
  );
}

function tokenForm(refused, retry) {
  const input = el("input", {
    type: "password",
    "aria-label": "Token",
    placeholder: "Token",
    autocomplete: "off",
    required: true,
  });
  function onsubmit(event) {
    event.preventDefault();
    keepToken(input.value.trim());
    retry();
  }
  return state(
    refused ? "That is not the token" : "This list is private",
    `A list for user ${query().get("user")} needs the server's token. It is kept in this tab only.`,
    el("form", { onsubmit }, input, el("button", { class: "primary" }, "Unlock")),
    el("button", { class: "quiet", onclick: () => go({ user: null }) }, "Go on without a user"),
  );
}
