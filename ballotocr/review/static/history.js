// Everyone's latest decisions, each of which can be undone.

import { element, fill } from "../shared/page.js";
import { guessLine, origin } from "./cards.js";
import { cellName, contestOf, election, rejectionName, sideOf, t } from "./election.js";
import { request, undo } from "./session.js";
import { shapeName } from "./shapes.js";

const STEP = 50; // decisions
const MOST = 5000; // that the server lists; `ballotocr log` has them all
const CLOCK = new Intl.DateTimeFormat(election.tag, { dateStyle: "medium", timeStyle: "medium", hour12: false });

function describe(answer, sheet) {
  if (!sheet) return element("div", { class: "muted" }, t("This image has left the count."));
  const side = sideOf(sheet);
  const cell = side?.cells[answer.cell];
  const title = side && contestOf(side, answer.contest)?.title;
  const machine = sheet.guesses[answer.cell];
  const words = {
    mark: () => [
      cell && [cellName(cell), " ", element("strong", {}, guessLine(side, cell, answer.mark))],
      machine && element("small", { class: "muted" }, " ", t("(machine: {shape})", { shape: shapeName(machine) })),
    ],
    ink: () => [title, " → ", t("Count as listed")],
    void: () => [title, " → ", t("Void")],
    writein: () => [cell?.option, " → ", answer.name || t("No name")],
    twin: () => (answer.same ? t("The same paper") : t("Two ballots")),
    formruling: () => [t("The form"), " → ", answer.foreign ? t("Not this ballot") : t("The cells and names are right")],
    enter: () => t("Entered by hand"),
    reject: () => t("Rejected: {reason}", { reason: rejectionName(answer.reason) }),
  };
  return element("div", {}, element("span", { class: "muted" }, origin(sheet), " "), words[answer.type]());
}

function row({ entry, at, who, answers, size }, sheets, takeBack) {
  const when = CLOCK.format(new Date(at));
  const unlisted = size - answers.length;
  const what = [
    answers.map((answer) => describe(answer, sheets[answer.sheet])),
    unlisted > 0 && element("div", { class: "muted" }, t("and {number} more", { number: unlisted })),
  ];
  const button = element("button", { onclick: () => takeBack({ entry, summary: `${who}, ${when}` }) }, t("Undo"));
  const cells = [when, who, what, button].map((content) => element("td", {}, content));
  return element("tr", {}, cells);
}

export function historyView(root) {
  let limit = STEP;

  async function load() {
    const history = await request("history", { limit });
    if (!history) return;
    const rows = history.decisions.map((decision) => row(decision, history.sheets, takeBack));
    if (rows.length === 0)
      return fill(root, element("div", { class: "ending" }, element("h2", {}, t("No decisions yet"))));
    const titles = [t("When"), t("Who"), t("Decision"), ""].map((name) => element("th", {}, name));
    const earlier =
      rows.length === limit && limit < MOST && element("button", { onclick: showMore }, t("Show earlier ones"));
    fill(
      root,
      element("div", { class: "card history" }, element("table", {}, element("tr", {}, titles), rows), earlier),
    );
  }

  function takeBack(decision) {
    undo(decision).then(load);
  }

  function showMore() {
    limit = Math.min(2 * limit, MOST);
    load();
  }

  load();
  return load;
}
