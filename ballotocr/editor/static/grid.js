// Turns a dragged rectangle into a table of cells.

import { element } from "../shared/page.js";
import { cellsOf, contestForNewCells, newContest, placeholder, responseAt, tidy } from "./areas.js";
import { ask, field, listOf, side } from "./fields.js";
import { fitted } from "./snap.js";
import { edit, state } from "./state.js";
import { t } from "./words.js";

const MOST_LINES = 140;

export function responsesField() {
  return field(t("Responses, in order"), element("input", { name: "responses", value: "for, against, abstain" }));
}

export function askForGrid(bounds) {
  const count = (name, value) =>
    element("input", { name, value, type: "number", min: 1, max: MOST_LINES, required: true });
  const kinds = {
    down: t("Each cell, column by column"),
    across: t("Each cell, row by row"),
    rows: t("Each row, with a cell for each response"),
    columns: t("Each column, with a cell for each response"),
  };
  const responses = Object.assign(responsesField(), { hidden: true });
  const onchange = (event) => (responses.hidden = !["rows", "columns"].includes(event.target.value));
  const controls = [
    side(field(t("Rows"), count("rows", 2)), field(t("Columns"), count("columns", 1))),
    field(
      t("An option is"),
      element(
        "select",
        { name: "kind", onchange },
        Object.entries(kinds).map(([value, label]) => element("option", { value }, label)),
      ),
    ),
    responses,
    field(t("Names, one on each line"), element("textarea", { name: "names", rows: 5 })),
    element(
      "label",
      { class: "check" },
      element("input", { type: "checkbox", name: "apart" }),
      t("Make it a new contest"),
    ),
  ];
  ask(t("Add a grid"), t("Add"), controls, (answers) => edit(() => addGrid(bounds, answers)));
}

function addGrid([x, y, width, height], { rows, columns, kind, responses, names, apart }) {
  const cell = (row, column) =>
    fitted([x + (column * width) / columns, y + (row * height) / rows, width / columns, height / rows].map(tidy));
  const byRow = kind === "rows" || kind === "across";
  const lines = Array.from({ length: byRow ? rows : columns }, (_, line) =>
    Array.from({ length: byRow ? columns : rows }, (_, step) => (byRow ? cell(line, step) : cell(step, line))),
  );
  const grouped = kind === "rows" || kind === "columns";
  const options = grouped
    ? lines.map((line) => ({
        cells: Object.fromEntries(line.map((rect, index) => [responseAt(listOf(responses), index), rect])),
      }))
    : lines.flat().map((rect) => ({ cell: rect }));

  const contest = apart ? newContest() : contestForNewCells();
  if (grouped && !contest.options.length) delete contest.seats;
  const given = names
    .split(/\r?\n/)
    .map((name) => name.trim())
    .filter(Boolean);
  options.forEach((option, index) => contest.options.push({ name: given[index] ?? placeholder(contest), ...option }));
  Object.assign(state, { tool: "select", selected: new Set(options.flatMap(cellsOf).map(([, rect]) => rect)) });
}
