// Form controls that write straight into the draft.

import { element, fill } from "../shared/page.js";
import { adjust, edit } from "./state.js";
import { t } from "./words.js";

const opened = new Map();

export const field = (label, control) => element("label", { class: "field" }, element("span", {}, label), control);
export const side = (...fields) => element("div", { class: "fields" }, fields);
export const button = (label, onclick, attributes = {}) =>
  element("button", { type: "button", onclick, ...attributes }, label);
export const listOf = (text) =>
  text
    .split(/[,，、]/)
    .map((item) => item.trim())
    .filter(Boolean);

/** Sets a key, or removes it when the value is empty, so that its default applies. */
export function put(owner, key, value) {
  if (value === "" || value?.length === 0) delete owner[key];
  else owner[key] = value;
}

export function input(value, write, attributes = {}, tag = "input") {
  const control = element(tag, { ...attributes, oninput: () => adjust(control, () => write(control.value)) });
  control.value = value ?? "";
  return control;
}

export function text(label, owner, key, attributes = {}, tag = "input") {
  return field(
    label,
    input(owner[key], (value) => put(owner, key, value), attributes, tag),
  );
}

/** `choices` maps each value to its label. */
export function menu(value, choices, write, attributes = {}) {
  const options = Object.entries(choices).map(([key, label]) =>
    element("option", { value: key, selected: key === String(value) }, label),
  );
  return element("select", { ...attributes, onchange: (event) => edit(() => write(event.target.value)) }, options);
}

/** The choice "" leaves the key out. */
export function choice(label, owner, key, choices) {
  return field(
    label,
    menu(Object.hasOwn(choices, owner[key]) ? owner[key] : "", choices, (value) => put(owner, key, value)),
  );
}

export function tick(label, checked, write) {
  const box = element("input", { type: "checkbox", checked, onchange: () => edit(() => write(box.checked)) });
  return element("label", { class: "check" }, box, label);
}

/** A part of the panel that stays open or shut as the user left it. */
export function folding(title, ...children) {
  const summary = element("summary", { onclick: () => opened.set(title, !details.open) }, title);
  const details = element("details", { open: opened.get(title) }, summary, children);
  return details;
}

/** Asks in a dialog. `accept` gets the named controls' values. */
export function ask(title, action, controls, accept) {
  const dialog = document.querySelector("#dialog");
  const buttons = element(
    "div",
    { class: "row" },
    element("button", { class: "primary" }, action),
    button(t("Cancel"), () => dialog.close()),
  );
  const onsubmit = (event) => {
    event.preventDefault();
    dialog.close();
    accept(Object.fromEntries(new FormData(event.target)));
  };
  fill(dialog, element("form", { onsubmit }, element("h2", {}, title), controls, buttons));
  dialog.showModal();
}
