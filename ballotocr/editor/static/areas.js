// The rectangles of a layout, and edits to sets of them.

import { freeName, state } from "./state.js";
import { t } from "./words.js";

const HUES = ["#1d5bbf", "#17693b", "#8e3bb8", "#b85c00", "#00798c", "#a3306b"];

export const hueOf = (contestIndex) => HUES[contestIndex % HUES.length];
export const currentPage = () => state.draft.pages[state.page - 1];
export const cellsOf = (option) => (option.cell ? [["", option.cell]] : Object.entries(option.cells ?? {}));

/** Everything on the page that can be selected, the lowest first. `place` is its path in the draft. */
export function areas() {
  const found = [];
  for (const [kind, hue] of [
    ["ignore", "#566273"],
    ["reference_marks", "#e08600"],
  ]) {
    currentPage()?.[kind]?.forEach((rect, index) =>
      found.push({ rect, kind, hue, place: ["pages", state.page - 1, kind, index] }),
    );
  }
  state.draft.contests.forEach((contest, index) => {
    if ((contest.page ?? 1) !== state.page) return;
    contest.options.forEach((option, number) => {
      const owner = { contest, option, number, hue: hueOf(index) };
      const place = ["contests", index, "options", number];
      if (option.write_in)
        found.push({ ...owner, rect: option.write_in, kind: "write_in", place: [...place, "write_in"] });
      for (const [column, rect] of cellsOf(option)) {
        found.push({
          ...owner,
          rect,
          column,
          kind: "cell",
          place: [...place, ...(option.cell ? ["cell"] : ["cells", column])],
        });
      }
    });
  });
  return found;
}

export const selectedAreas = () => areas().filter((area) => state.selected.has(area.rect));
export const selectedOptions = () => [
  ...new Set(
    selectedAreas()
      .map((area) => area.option)
      .filter(Boolean),
  ),
];

export function boundsOf(rects) {
  const [left, top] = [0, 1].map((axis) => Math.min(...rects.map((rect) => rect[axis])));
  const [right, bottom] = [0, 1].map((axis) => Math.max(...rects.map((rect) => rect[axis] + rect[axis + 2])));
  return [left, top, right - left, bottom - top];
}

export const tidy = (length) => Math.round(length * 100) / 100;

/** Maps rectangles from one bounding box to another. Edges are rounded, not sizes, so neighbours still meet. */
export function stretched(rects, from, to) {
  const along = (axis, at) => tidy(to[axis] + ((at - from[axis]) * to[axis + 2]) / (from[axis + 2] || 1));
  return rects.map(([x, y, width, height]) => {
    const [left, top] = [along(0, x), along(1, y)];
    return [left, top, tidy(along(0, x + width) - left), tidy(along(1, y + height) - top)];
  });
}

export function newContest() {
  const id = freeName(
    "contest-",
    state.draft.contests.map((contest) => contest.id),
  );
  state.draft.contests.push({ id, seats: 1, marks: ["tick", "cross"], options: [] });
  state.contest = state.draft.contests.length - 1;
  const contest = state.draft.contests.at(-1);
  if (state.draft.pages && state.page > 1) contest.page = state.page;
  return contest;
}

/** The contest that new cells join: the one shown, if it is on this page. */
export function contestForNewCells() {
  const here = (contest) => contest && (contest.page ?? 1) === state.page;
  if (!here(state.draft.contests[state.contest])) state.contest = state.draft.contests.findIndex(here);
  return state.draft.contests[state.contest] ?? newContest();
}

export const placeholder = (contest) =>
  freeName(
    `${t("Option")} `,
    contest.options.map((option) => option.name),
  );

/** Takes rectangles out of the draft, with any option that is left without cells. */
export function remove(doomed) {
  for (const { rect, kind, contest, option, column } of doomed) {
    if (!option) currentPage()[kind] = currentPage()[kind].filter((other) => other !== rect);
    else if (kind === "write_in") delete option.write_in;
    else if (option.cell) delete option.cell;
    else delete option.cells[column];
    if (option && !cellsOf(option).length) contest.options = contest.options.filter((other) => other !== option);
  }
}

/** Moves whole options. A contest that this empties is removed. */
export function moveOptions(options, target) {
  const sources = state.draft.contests.filter((contest) => options.some((option) => contest.options.includes(option)));
  for (const contest of sources) contest.options = contest.options.filter((option) => !options.includes(option));
  target.options.push(...options);
  state.draft.contests = state.draft.contests.filter((contest) => contest.options.length || !sources.includes(contest));
  state.contest = state.draft.contests.indexOf(target);
}

/** Makes each row of cells one option, with a response for each cell. Cells all in one column become one option. */
export function joinCells(cells, responses) {
  const rows = [];
  for (const cell of cells.toSorted((a, b) => a.rect[1] - b.rect[1])) {
    const first = rows.at(-1)?.[0];
    if (first && cell.rect[1] < first.rect[1] + first.rect[3] / 2) rows.at(-1).push(cell);
    else rows.push([cell]);
  }
  const groups =
    rows.length === cells.length ? [rows.flat()] : rows.map((row) => row.sort((a, b) => a.rect[0] - b.rect[0]));
  for (const group of groups) {
    const { contest, option } = group[0];
    const joined = {
      ...option,
      cells: Object.fromEntries(group.map((cell, index) => [responseAt(responses, index), cell.rect])),
    };
    delete joined.cell;
    contest.options.splice(contest.options.indexOf(option), 0, joined);
    remove(group);
    if (contest.options.includes(option)) joined.name = placeholder(contest);
  }
}

export const responseAt = (responses, index) => responses[index] ?? `${index + 1}`;

/** Makes each cell of these options an option of its own. */
export function splitOptions(options) {
  for (const contest of state.draft.contests) {
    contest.options = contest.options.flatMap((option) => {
      if (!options.includes(option) || !option.cells) return [option];
      contest.seats ??= "unlimited";
      return cellsOf(option).map(([column, cell]) => ({ name: `${option.name} ${column}`, cell }));
    });
  }
}
