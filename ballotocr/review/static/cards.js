// One question on the screen: its pictures, its reason and its choices.
// Each card takes the question, the sheets by id, and `answer(answers, summary)`.

import { element, fill } from "../shared/page.js";
import { withNames } from "./areas.js";
import { cellList } from "./cells.js";
import { cellName, contestOf, sideOf, t } from "./election.js";
import { keyButton } from "./keys.js";
import { inContext, picture, stage, wholeSheet } from "./pictures.js";
import { request } from "./session.js";
import { meaning, shapeButtons, shapeIcon, shapeName } from "./shapes.js";

export function origin(sheet) {
  const image = sheet.number > 1 && t("image {number}", { number: sheet.number });
  return [sheet.file, image].filter(Boolean).join(" · ");
}

export function heading(question, context, title) {
  const decisive = question.decisive && element("span", { class: "badge warn" }, t("Could change the outcome"));
  return [
    element("header", {}, element("p", { class: "row muted" }, context, decisive), element("h2", {}, title)),
    question.sentence && element("p", { class: "notice" }, question.sentence),
  ];
}

/** The choices do not respond until the pictures are drawn, so that nothing is decided unseen. */
export function card(sheet, figures, whole, choices, tools = []) {
  const panel = element("section", { class: "panel card", inert: true }, choices);
  const source = element("span", { class: "origin muted" }, origin(sheet));
  const node = element(
    "article",
    { class: "item", "data-sheet": sheet.id },
    stage(figures, whole, [tools, source]),
    panel,
  );
  Promise.all(figures.map((figure) => figure.ready)).then(() => {
    panel.inert = false;
    node.dataset.ready = "";
    settle(node);
  });
  return node;
}

/** Puts the cursor where it belongs in a card that has come on the screen. */
export function settle(node) {
  node.querySelector("[aria-current]")?.scrollIntoView({ block: "center" });
  node.querySelector("input")?.focus();
}

export function markAnswer(sheet, index, mark) {
  return { type: "mark", sheet: sheet.id, cell: index, mark };
}

export function markSummary(cell, mark) {
  return `${cellName(cell)} → ${shapeName(mark)}`;
}

export function guessLine(side, cell, shape) {
  return [shapeIcon(shape), `${shapeName(shape)} → ${meaning(side, cell, shape)}`];
}

export function markCard(question, sheets, answer) {
  const sheet = sheets[question.sheet];
  const side = sideOf(sheet);
  const cell = side.cells[question.cell];
  const isRival = (other) => other.contest === cell.contest && sheet.marks[other.index] !== "blank";
  const rivals = question.reason === "competing" ? side.cells.filter(isRival) : [];
  const figures = inContext(sheet, cell.rect, withNames(side, [cell, ...rivals]));
  const choose = (mark) => answer([markAnswer(sheet, cell.index, mark)], markSummary(cell, mark));
  const sureness = t("Best guess, {percent}% sure", { percent: Math.floor(100 * question.confidence) });
  const guess = element(
    "div",
    {},
    element("small", {}, sureness),
    element("strong", {}, guessLine(side, cell, question.guess)),
  );
  return card(sheet, figures, () => wholeSheet(sheet, { outlines: [cell.rect] }), [
    heading(question, contestOf(side, cell.contest).title, cellName(cell)),
    keyButton("enter", guess, () => choose(question.guess), { class: "primary guess" }),
    element("div", { class: "choices" }, shapeButtons(side, cell, choose)),
  ]);
}

/** A whole contest on one ballot: for ink outside its cells, and for checking an invalid vote. */
export function contestCard(question, sheets, answer) {
  const sheet = sheets[question.sheet];
  const side = sideOf(sheet);
  const contest = contestOf(side, question.contest);
  const cells = side.cells.filter((cell) => cell.contest === contest.id);
  const ink = sheet.ink.filter((found) => found.contest === contest.id);
  const areas = ink.map((found) => found.area);
  const figure = picture(sheet, withNames(side, cells, areas), { outlines: areas });
  const typed = new Map();
  const start = Math.max(
    0,
    cells.findIndex((cell) => cell.option === ink[0]?.option),
  );
  const about = { sheet: sheet.id, contest: contest.id };
  const inkSeen = question.kind === "ink" ? [{ type: "ink", ...about }] : [];
  const count = () =>
    answer([...[...typed].map(([index, mark]) => markAnswer(sheet, index, mark)), ...inkSeen], contest.title);
  const makeVoid = () => answer([{ type: "void", ...about }, ...inkSeen], `${contest.title} → ${t("Void")}`);
  return card(sheet, [figure], () => wholeSheet(sheet, { outlines: areas }), [
    heading(question, question.kind === "ink" ? t("Ink outside the cells") : t("Invalid votes"), contest.title),
    cellList(side, cells, typed, { marks: sheet.marks, start, onMove: (cell) => figure.point(cell.rect) }),
    element(
      "div",
      { class: "row" },
      keyButton("enter", t("Count as listed"), count, { class: "primary" }),
      keyButton("v", t("Void this contest"), makeVoid, { class: "danger" }),
    ),
  ]);
}

export function writeInCard(question, sheets, answer) {
  const sheet = sheets[question.sheet];
  const side = sideOf(sheet);
  const cell = side.cells[question.cell];
  const contest = contestOf(side, cell.contest);
  const own = side.cells.filter((other) => other.contest === cell.contest && other.option === cell.option);
  const figures = inContext(sheet, cell.write_in, withNames(side, own, [cell.write_in]));

  // A name beside an unmarked cell is a vote only where the election's rules say so, which a person must know.
  const voteCell = own.find((other) => ["", contest.approves].includes(other.column));
  const voteShape = Object.keys(contest.meanings).find((shape) => contest.meanings[shape] === contest.approves);
  const canGrant = own.every(({ index }) => sheet.marks[index] === "blank") && voteCell && voteShape;
  let isGranted = false;
  const grant = ({ currentTarget }) => currentTarget.setAttribute("aria-pressed", (isGranted = !isGranted));
  const choose = (name) => {
    const vote = name && isGranted ? [markAnswer(sheet, voteCell.index, voteShape)] : [];
    answer(
      [{ type: "writein", sheet: sheet.id, cell: cell.index, name }, ...vote],
      `${cell.option} → ${name || t("No name")}`,
    );
  };

  const field = element("input", {
    class: "lets-keys-by",
    maxlength: 200,
    autocomplete: "off",
    placeholder: t("Type the name"),
    "aria-label": t("Type the name"),
  });
  const submit = (event) => {
    event.preventDefault();
    if (field.value.trim()) choose(field.value.trim());
  };
  const picks = element("div", { class: "picks" });
  const node = card(sheet, figures, () => wholeSheet(sheet, { outlines: [cell.write_in] }), [
    heading(question, contest.title, cell.option),
    element(
      "form",
      { class: "row", onsubmit: submit },
      field,
      element("button", { class: "primary" }, element("kbd", {}, "Enter"), t("Done")),
    ),
    canGrant &&
      element(
        "p",
        { class: "notice warn" },
        t("The cell beside the name is unmarked."),
        " ",
        t("As it stands: {meaning}.", { meaning: meaning(side, cell, "blank") }),
      ),
    canGrant && keyButton("+", t("Count it as a vote anyway"), grant, { "aria-pressed": "false" }),
    picks,
    element("small", { class: "muted" }, t("Letters go into the name. To undo, press Ctrl+Z.")),
  ]);

  // Names are fetched when the card is shown, so that the one just typed is among them.
  node.addEventListener("shown", async () => {
    const noName = keyButton("0", t("No name"), () => choose(""));
    fill(picks, noName);
    const names = (await request(`names?contest=${encodeURIComponent(contest.id)}`)) ?? [];
    field.oninput = () => {
      const matches = names.filter((name) => name.toLowerCase().includes(field.value.trim().toLowerCase())).slice(0, 9);
      const pick = (name, place) =>
        field.value
          ? element("button", { onclick: () => choose(name) }, name)
          : keyButton(String(place + 1), name, () => choose(name));
      fill(picks, !field.value && noName, matches.map(pick));
    };
    field.oninput();
  });
  return node;
}
