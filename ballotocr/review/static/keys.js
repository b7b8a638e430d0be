// Every key is a button, so the keyboard and a finger can do the same things, and the page shows which.

import { element } from "../shared/page.js";
import { t } from "./election.js";

const CAPS = {
  arrowleft: "←",
  arrowright: "→",
  arrowup: "↑",
  arrowdown: "↓",
  pageup: "PgUp",
  pagedown: "PgDn",
  enter: "Enter",
  escape: "Esc",
};

/** A button that `key` presses too. `key` is a KeyboardEvent's, in lower case. */
export function keyButton(key, label, onclick, attributes = {}) {
  const cap = key === " " ? t("Space") : (CAPS[key] ?? key.toUpperCase());
  return element("button", { type: "button", "data-key": key, onclick, ...attributes }, element("kbd", {}, cap), label);
}

function keyOf(event) {
  const key = event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey) return key === "z" && !event.target.value ? "u" : null;
  if (event.altKey || event.isComposing) return null;
  if (event.repeat && !key.startsWith("arrow")) return null; // a key held down must not decide a run of ballots
  if (event.target.matches("button, a") && (key === "enter" || key === " ")) return null;
  if (event.target.matches("input")) {
    const isTyping = event.target.value !== "" || !event.target.matches(".lets-keys-by") || /^\p{L}$/u.test(key);
    return isTyping && key !== "escape" ? null : key;
  }
  return key;
}

document.addEventListener("keydown", (event) => {
  const key = keyOf(event);
  if (key === null) return;
  const buttons = ([...document.querySelectorAll("dialog[open]")].at(-1) ?? document).querySelectorAll("[data-key]");
  const button = [...buttons].find((candidate) => candidate.dataset.key === key && !candidate.closest("[inert]"));
  if (button) {
    event.preventDefault();
    button.click();
  } else if (key === "escape") event.target.blur();
});

// A clicked button would keep the focus, and the next Enter would press it again.
document.addEventListener("mousedown", (event) => event.target.closest("button") && event.preventDefault());
