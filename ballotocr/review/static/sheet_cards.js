// Questions about a whole sheet: a suspected rescan, and a sheet that was set aside.

import { element, fill } from "../shared/page.js";
import { closeUp, withNames } from "./areas.js";
import { card, heading, origin } from "./cards.js";
import { cellList } from "./cells.js";
import { ask } from "./dialogs.js";
import { election, rejectionName, sideOf, t } from "./election.js";
import { keyButton } from "./keys.js";
import { picture, wholeSheet } from "./pictures.js";

const COMPARED = 4; // marks shown close up: two voters may choose alike, but they do not draw alike

export function choice(key, title, effect, onclick) {
  return keyButton(key, element("div", {}, element("span", {}, title), element("small", {}, effect)), onclick);
}

export function rescanCard(question, sheets, answer) {
  const pair = [sheets[question.twin], sheets[question.sheet]];
  const side = sideOf(pair[1]);
  const captions = [
    t("Scanned first: {file}", { file: origin(pair[0]) }),
    t("Scanned later: {file}", { file: origin(pair[1]) }),
  ];
  const area = withNames(side, side.cells);
  const marked = side.cells.filter((cell) => pair[1].marks[cell.index] !== "blank").slice(0, COMPARED);
  const figures = pair.map((sheet, place) => {
    const figure = picture(sheet, area, { caption: captions[place] });
    if (sheet.located)
      figure.append(
        element(
          "div",
          { class: "strip" },
          marked.map((cell) => picture(sheet, area, { part: closeUp(cell.rect) })),
        ),
      );
    return figure;
  });
  const choose = (same, words) =>
    answer([{ type: "twin", sheet: question.sheet, twin: question.twin, same }], `${origin(pair[1])} → ${words}`);
  const node = card(
    pair[1],
    figures,
    () => pair.map((sheet, place) => wholeSheet(sheet, { caption: captions[place] })),
    [
      heading(question, t("Suspected rescan"), t("Is this one paper, scanned twice?")),
      element(
        "div",
        { class: "picks" },
        choice("1", t("The same paper"), t("Count it once"), () => choose(true, t("The same paper"))),
        choice("2", t("Two ballots"), t("Count both"), () => choose(false, t("Two ballots"))),
      ),
    ],
  );
  node.classList.add("side-by-side", area[2] > 1.5 * area[3] ? "of-wide" : "of-tall");
  return node;
}

export function setAsideCard(question, sheets, answer) {
  const sheet = sheets[question.sheet];
  const figure = wholeSheet(sheet);
  const body = element("div", { class: "steps" });
  let side = election.sides[0];

  const reject = (reason, ballot = null) =>
    answer([{ type: "reject", sheet: sheet.id, reason, side: ballot }], `${origin(sheet)} → ${rejectionName(reason)}`);
  async function rejectFor(ballot) {
    const reason = await ask(t("Reason for rejecting"), t("The report lists it. Do not name a voter."));
    if (reason) reject(reason, ballot);
  }

  /** Which printed side the sheet is, where there are several. */
  function sideButton(redraw) {
    const next = () => {
      side = election.sides[(election.sides.indexOf(side) + 1) % election.sides.length];
      redraw();
    };
    return (
      election.sides.length > 1 &&
      choice("p", t("{layout}, page {page}", side), t("Press to choose another page"), next)
    );
  }

  function offerChoices() {
    fill(
      body,
      element("p", { class: "notice" }, question.sentence),
      element(
        "div",
        { class: "picks" },
        choice("e", t("Enter the votes by hand"), t("They are counted like any other ballot"), enterVotes),
        choice("1", t("Scanned again"), t("Not counted: the new scan is"), () => reject("Scanned again")),
        choice("2", t("Not a ballot"), t("Not counted"), () => reject("Not a ballot")),
        choice("3", t("An invalid ballot…"), t("Counted as cast, and void in every contest"), () =>
          rejectFor([side.layout, side.page]),
        ),
        choice("4", t("Another reason…"), t("Not counted"), () => rejectFor(null)),
        sideButton(offerChoices),
      ),
    );
  }

  function enterVotes() {
    const typed = new Map();
    const save = () => {
      const marks = side.cells.map((cell) => typed.get(cell.index) ?? "blank");
      answer(
        [{ type: "enter", sheet: sheet.id, layout: side.layout, page: side.page, marks }],
        `${origin(sheet)} → ${t("Entered by hand")}`,
      );
    };
    const buttons = [
      keyButton("enter", t("Count as listed"), save, { class: "primary" }),
      keyButton("escape", t("Back"), offerChoices),
    ];
    fill(body, sideButton(enterVotes), cellList(side, side.cells, typed), element("div", { class: "row" }, buttons));
  }

  offerChoices();
  const title = heading({ decisive: question.decisive }, t("Set aside"), origin(sheet));
  return card(sheet, [figure], null, [title, body], keyButton("t", t("Turn"), figure.turn));
}
