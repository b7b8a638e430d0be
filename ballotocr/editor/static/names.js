// The list of a contest's options.

import { element } from "../shared/page.js";
import { cellsOf } from "./areas.js";
import { button, input, put } from "./fields.js";
import { adjust, announce, edit, file, state } from "./state.js";
import { t } from "./words.js";

function focusName(index) {
  document.querySelectorAll(".names .name")[index]?.select();
}

export function namesForm(contest) {
  const { options } = contest;
  const insertAt = (index) => {
    edit(() => options.splice(index, 0, { name: "" }));
    focusName(index);
  };
  const rows = options.map((option, index) => {
    const rects = cellsOf(option).map(([, rect]) => rect);
    const name = input(option.name, (value) => (option.name = value), {
      class: "name",
      "aria-label": t("Name {number}", { number: index + 1 }),
      onpaste: (event) => paste(event, options, index),
      onkeydown: (event) =>
        event.key === "Enter" && !event.isComposing && (file.election ? insertAt(index + 1) : focusName(index + 1)),
      onfocus: () => {
        if (file.election || rects.some((rect) => state.selected.has(rect))) return;
        state.selected = new Set(rects);
        announce("selection");
      },
    });
    const icon = (sign, label, change, disabled) =>
      button(sign, () => edit(change), { class: "quiet", title: label, "aria-label": label, disabled });
    const remove = () => {
      options.splice(index, 1);
      rects.forEach((rect) => state.selected.delete(rect));
    };
    return element(
      "li",
      { class: rects.some((rect) => state.selected.has(rect)) && "selected" },
      element("span", { class: "muted" }, String(index + 1)),
      name,
      file.election &&
        input(option.detail, (value) => put(option, "detail", value), {
          class: "detail",
          placeholder: t("Detail"),
          "aria-label": t("Detail"),
        }),
      icon("↑", t("Move up"), () => options.splice(index - 1, 0, ...options.splice(index, 1)), index === 0),
      icon("✕", t("Remove"), remove),
    );
  });
  return [
    element("ol", { class: "names" }, rows),
    element(
      "div",
      { class: "row" },
      file.election && button(t("Add a name"), () => insertAt(options.length)),
      element(
        "span",
        { class: "muted" },
        options.length || file.election
          ? t("Paste a list to fill many names at once.")
          : t("Draw a cell or a grid on the page."),
      ),
    ),
  ];
}

/** Several pasted lines fill the names from here down. A spreadsheet's second column is the detail. */
function paste(event, options, start) {
  const lines = event.clipboardData
    .getData("text")
    .split(/\r?\n/)
    .filter((line) => line.trim());
  if (lines.length < 2) return;
  event.preventDefault();
  adjust(null, () => {
    lines.forEach((line, offset) => {
      const [name, detail = ""] = line
        .trim()
        .split("\t")
        .map((part) => part.trim());
      const option = file.election ? (options[start + offset] ??= {}) : options[start + offset];
      if (option) option.name = name;
      if (file.election) put(option, "detail", detail);
    });
  });
  const spare = start + lines.length - options.length;
  if (spare > 0)
    state.notice = {
      tone: "warn",
      text: t("{spare} of the names were left out: there are not enough options.", { spare }),
    };
  announce("view");
  focusName(start);
}
