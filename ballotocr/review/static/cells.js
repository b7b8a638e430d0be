// A list of cells whose marks a person types, one key each.

import { element, fill } from "../shared/page.js";
import { cellName, contestOf, t } from "./election.js";
import { keyButton } from "./keys.js";
import { meaning, shapeButtons, shapeIcon } from "./shapes.js";

/** Shows `marks`, by cell index, and puts those typed over them into the Map `typed`. `onMove(cell)` follows the cursor. */
export function cellList(side, cells, typed, { marks = [], start = 0, onMove = () => {} } = {}) {
  const rows = cells.map((_, place) => element("li", { onclick: () => move(place) }));
  const buttons = element("div", { class: "choices compact" });
  let at = start;

  function describe(place) {
    const cell = cells[place];
    const mark = typed.get(cell.index) ?? marks[cell.index] ?? "blank";
    rows[place].classList.toggle("typed", typed.has(cell.index));
    fill(
      rows[place],
      element("span", {}, cellName(cell)),
      mark !== "blank" && element("small", {}, meaning(side, cell, mark)),
      shapeIcon(mark),
    );
  }

  function move(place) {
    rows[at].removeAttribute("aria-current");
    at = Math.max(0, Math.min(place, cells.length - 1));
    rows[at].setAttribute("aria-current", "true");
    rows[at].scrollIntoView({ block: "nearest" });
    fill(buttons, shapeButtons(side, cells[at], choose));
    onMove(cells[at]);
  }

  function choose(shape) {
    typed.set(cells[at].index, shape);
    describe(at);
    move(at + 1);
  }

  cells.forEach((_, place) => describe(place));
  move(start);
  const hasSeveral = cells.some((cell) => cell.contest !== cells[0].contest);
  const heading = (cell) => element("li", { class: "heading" }, contestOf(side, cell.contest).title);
  const items = cells.map((cell, place) => [
    hasSeveral && cell.contest !== cells[place - 1]?.contest && heading(cell),
    rows[place],
  ]);
  const arrows = [
    keyButton("arrowup", null, () => move(at - 1), { "aria-label": t("Previous") }),
    keyButton("arrowdown", null, () => move(at + 1), { "aria-label": t("Next") }),
  ];
  return [element("ul", { class: "cells" }, items), element("div", { class: "row cell-keys" }, arrows, buttons)];
}
