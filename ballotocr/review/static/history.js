// Everyone's latest decisions, each of which can be undone.

import { element, fill } from "../shared/page.js";
import { guessLine, origin } from "./cards.js";
import { cellName, contestOf, election, rejectionName, sideOf, t } from "./election.js";
import { request, undo } from "./session.js";
import { shapeName } from "./shapes.js";

const STEP = 50; // decisions

function describe(answer, sheet) {
  const side = sideOf(sheet);
  const cell = side?.cells[answer.cell];
  const title = side && contestOf(side, answer.contest)?.title;
  const machine = sheet.guesses[answer.cell];
  const words = {
    mark: () => [cell && [cellName(cell), " ", element("strong", {}, guessLine(side, cell, answer.mark))], machine && element("small", { class: "muted" }, " ", t("(machine: {shape})", { shape: shapeName(machine) }))],
    ink: () => [title, " → ", t("Count as listed")],
    void: () => [title, " → ", t("Void")],
    writein: () => [cell?.option, " → ", answer.name || t("No name")],
    twin: () => (answer.same ? t("The same paper") : t("Two ballots")),
    enter: () => t("Entered by hand"),
    reject: () => t("Rejected: {reason}", { reason: rejectionName(answer.reason) }),
  };
  return element("div", {}, element("span", { class: "muted" }, origin(sheet), " "), words[answer.type]());
}

export function historyView(root) {
  let limit = STEP;

  async function load() {
    const history = await request("history", { limit });
    if (!history) return;
    const row = ({ entry, at, who, answers, size }) => {
      const when = new Date(at).toLocaleString(election.language === "en" ? "en-GB" : election.tag, { dateStyle: "medium", timeStyle: "medium" });
      const more = size > answers.length && element("div", { class: "muted" }, t("and {number} more", { number: size - answers.length }));
      const button = element("button", { onclick: () => load(undo({ entry, summary: `${who}, ${when}` })) }, t("Undo"));
      const cells = [when, who, [answers.map((answer) => describe(answer, history.sheets[answer.sheet])), more], button];
      return element("tr", {}, cells.map((content) => element("td", {}, content)));
    };
    if (history.decisions.length === 0) return fill(root, element("div", { class: "ending" }, element("h2", {}, t("No decisions yet"))));
    const head = element("tr", {}, [t("When"), t("Who"), t("Decision"), ""].map((name) => element("th", {}, name)));
    const earlier = history.decisions.length === limit && element("button", { onclick: () => load((limit *= 2)) }, t("Show earlier ones"));
    fill(root, element("div", { class: "card history" }, element("table", {}, head, history.decisions.map(row)), earlier));
  }

  load();
  return load;
}
