// What interrupts the work: a question to type an answer to, or a failure that must be seen.

import { element } from "../shared/page.js";
import { t } from "./election.js";
import { keyButton } from "./keys.js";

function open(attributes, ...children) {
  const dialog = element("dialog", { onclose: () => dialog.remove(), ...attributes }, children);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Resolves to the text typed, or to null if the person backs out. */
export function ask(title, hint, value = "") {
  const field = element("input", { value, required: true, pattern: ".*\\S.*", maxlength: 200, "aria-label": title });
  const buttons = element(
    "div",
    { class: "row" },
    field,
    element("button", { class: "primary", value: "done" }, t("Done")),
  );
  const dialog = open(
    {},
    element("form", { method: "dialog" }, element("h2", {}, title), element("p", { class: "muted" }, hint), buttons),
  );
  field.select();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => resolve(dialog.returnValue ? field.value.trim() : null)),
  );
}

/** Only Esc closes it: Enter is pressed too often to show that it was read. */
export function warn(title, message) {
  if ([...document.querySelectorAll("dialog .notice")].some((shown) => shown.textContent === message)) return;
  const text = element("p", { class: "notice bad", tabindex: -1, autofocus: true }, message);
  const dialog = open(
    { role: "alertdialog" },
    element("h2", {}, title),
    text,
    keyButton("escape", t("Close"), () => dialog.close()),
  );
}
