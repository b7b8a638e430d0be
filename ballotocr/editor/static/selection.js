// The form for what is selected on a layout's page.

import { element, fill } from "../shared/page.js";
import {
  boundsOf,
  joinCells,
  moveOptions,
  newContest,
  selectedAreas,
  selectedOptions,
  splitOptions,
  tidy,
} from "./areas.js";
import { ask, button, field, listOf, menu, put, side, tick } from "./fields.js";
import { deleteSelection, reshaper } from "./gestures.js";
import { responsesField } from "./grid.js";
import { fitted } from "./snap.js";
import { currentContest, edit, show, state } from "./state.js";
import { t } from "./words.js";

const KINDS = { reference_marks: t("Reference mark"), ignore: t("Ignored area"), write_in: t("Write-in area") };

export const selectionForm = element("section", { id: "selection" });

export function drawSelection() {
  const chosen = selectedAreas();
  const hint = t("Click a cell, or drag around several. Arrow keys move them by 0.1 mm, or 1 mm with Shift.");
  if (!chosen.length) return fill(selectionForm, element("p", { class: "muted" }, hint));
  const options = selectedOptions();
  const cells = chosen.filter((area) => area.kind === "cell");
  const title =
    chosen.length > 1
      ? t("{count} selected", { count: chosen.length })
      : (KINDS[chosen[0].kind] ?? [options[0].name, chosen[0].column].filter(Boolean).join(" · "));
  const join = () =>
    ask(t("Join each row into one option"), t("Join"), responsesField(), ({ responses }) =>
      edit(() => joinCells(cells, listOf(responses))),
    );
  const fit = () => edit(() => chosen.forEach(({ rect }) => rect.splice(0, 4, ...fitted(rect))));
  const hasColumns = options.some((option) => option.cells);
  fill(
    selectionForm,
    element("h2", {}, title),
    boundsFields(),
    element(
      "div",
      { class: "row" },
      state.draft.pages[state.page - 1].blank && button(t("Fit to lines"), fit),
      cells.length > 1 && button(t("Join…"), join),
      hasColumns && button(t("Split"), () => edit(() => splitOptions(options))),
      hasColumns && button(t("Responses…"), () => renameResponses(options)),
      options.length === 1 && !options[0].write_in && button(t("Draw write-in area"), () => show({ tool: "write_in" })),
      button(t("Delete"), deleteSelection, { class: "danger" }),
    ),
    options.length > 0 &&
      side(
        contestMenu(options),
        tick(
          t("Withdrawn"),
          options.every((option) => option.withdrawn),
          (on) => options.forEach((option) => put(option, "withdrawn", on || "")),
        ),
      ),
  );
}

function boundsFields() {
  const labels = [t("Left"), t("Top"), t("Width"), t("Height")];
  const fields = boundsOf([...state.selected]).map((length, index) => {
    let reshape;
    const oninput = ({ target }) => {
      if (target.value && target.checkValidity()) reshape((bounds) => bounds.with(index, target.valueAsNumber));
    };
    const attributes = { type: "number", step: "any", min: index < 2 ? 0 : 0.5, value: tidy(length) };
    return field(labels[index], element("input", { ...attributes, onfocus: () => (reshape = reshaper()), oninput }));
  });
  return side(fields);
}

function contestMenu(options) {
  const { contests } = state.draft;
  const here = contests.flatMap((contest, index) =>
    (contest.page ?? 1) === state.page ? [[`#${index}`, contest.title || contest.id]] : [],
  );
  const move = (value) => {
    const { id, title, options: _, ...rules } = structuredClone(currentContest());
    moveOptions(options, value === "new" ? Object.assign(newContest(), rules) : contests[value.slice(1)]);
  };
  return menu("", { "": t("Move to contest…"), ...Object.fromEntries(here), new: t("A new contest") }, move, {
    "aria-label": t("Move to contest…"),
  });
}

function renameResponses(options) {
  const columns = [...new Set(options.flatMap((option) => Object.keys(option.cells ?? {})))];
  const controls = columns.map((column, index) =>
    field(column, element("input", { name: index, value: column, required: true })),
  );
  ask(t("Rename the responses"), t("Rename"), controls, (answers) => {
    const names = columns.map((_, index) => answers[index].trim());
    if (new Set(names).size < names.length)
      return show({ notice: { tone: "bad", text: t("Each response needs a name of its own.") } });
    edit(() => {
      for (const option of options.filter((each) => each.cells)) {
        option.cells = Object.fromEntries(
          Object.entries(option.cells).map(([column, rect]) => [names[columns.indexOf(column)], rect]),
        );
      }
    });
  });
}
