// Building the page. Text only ever becomes text nodes, so nothing in a review can become markup.

/** An element. `on...` adds a listener, `--name` sets a CSS variable, and null or false is left out. */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

/** Replace an element's content. Children may be nested in arrays, and empty ones are skipped. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

export const byId = (id) => document.getElementById(id);

const LONGEST_PRESS = 1500; // Milliseconds. A browser may never report a release.
let released = Promise.resolve();

addEventListener("pointerdown", ({ target, button }) => {
  if (button || !target.closest?.("a, button, summary")) return;
  released = new Promise((resolve) => {
    addEventListener("click", () => setTimeout(resolve), { once: true, capture: true });
    addEventListener("pointercancel", resolve, { once: true });
    setTimeout(resolve, LONGEST_PRESS);
  });
});

/** Waits until the page may be redrawn: a button that moved or went while pressed would lose its click. */
export async function readyToDraw(signal) {
  await released;
  signal.throwIfAborted();
}

/** Gives a function that aborts the signal that it last gave, and gives a new one. */
export function latestOnly() {
  let controller;
  return () => {
    controller?.abort();
    return (controller = new AbortController()).signal;
  };
}

/** Buttons of which one is pressed. `options` are pairs of a value and its text. */
export function choice(name, options, chosen, onchoose) {
  const buttons = options.map(([value, text]) => {
    function onclick({ currentTarget }) {
      for (const button of buttons) button.ariaPressed = button === currentTarget;
      onchoose(value);
    }
    return el("button", { "aria-pressed": String(value === chosen), onclick }, text);
  });
  return el("div", { class: "chips", role: "group", "aria-label": name }, buttons);
}
