// The forms beside the page.

import { element, fill } from "../shared/page.js";
import { hueOf, newContest } from "./areas.js";
import { button, choice, field, folding, input, listOf, put, side, text, tick } from "./fields.js";
import { namesForm } from "./names.js";
import { countingForm, markingForm, quorumFields } from "./rules.js";
import { drawSelection, selectionForm } from "./selection.js";
import { currentContest, edit, file, show, state } from "./state.js";
import { READINGS, t } from "./words.js";

const panel = document.querySelector("#panel");

export function drawPanel() {
  const controls = () => [...panel.querySelectorAll("input, select, textarea, button, summary")];
  const [focused, scrolled] = [controls().indexOf(document.activeElement), panel.scrollTop];
  if (!file.election) drawSelection();
  const contest = currentContest();
  const forms = () => [
    !file.election && selectionForm,
    ballotForm(),
    element(
      "section",
      {},
      element("div", { class: "row" }, element("h2", { class: "spacer" }, t("Contests")), contest && contestButtons()),
      contestTabs(),
      contest && contestForm(contest),
    ),
    contest && [markingForm(contest), countingForm(contest), file.election && printingForm(contest)],
    contest && element("section", {}, element("h2", {}, t("Options")), namesForm(contest)),
  ];
  fill(panel, state.trial ? trialReport(state.trial) : forms());
  panel.scrollTop = scrolled;
  controls()[focused]?.focus({ preventScroll: true });
}

function ballotForm() {
  const { draft } = state;
  const { design } = draft;
  const papers = { "": t("A4, or A3 if needed"), A4: "A4", A5: "A5", A3: "A3", Letter: "Letter" };
  const languages = { "": t("As the titles"), en: "English", "zh-Hans": "简体中文", "zh-Hant": "繁體中文" };
  return [
    folding(
      t("Ballot"),
      text(t("Ballot title"), draft, "title"),
      file.election && [
        text(t("Subtitle"), design, "subtitle"),
        side(
          choice(t("Paper"), design, "paper", papers),
          choice(t("Orientation"), design, "orientation", { "": t("Portrait"), landscape: t("Landscape") }),
        ),
        side(
          choice(t("Names"), design, "names", { "": t("In rows"), columns: t("In columns") }),
          choice(t("Language"), design, "language", languages),
        ),
        side(
          tick(t("Number the options"), design.numbers ?? true, (on) => put(design, "numbers", on && "")),
          tick(t("Place for a seal"), design.seal, (on) => put(design, "seal", on || "")),
        ),
      ],
    ),
    folding(
      t("Voters and quorum"),
      side(
        text(t("Ballot id"), draft, "id"),
        text(t("Eligible voters"), draft, "eligible"),
        text(t("Ballots issued"), draft, "issued"),
      ),
      quorumFields(draft),
    ),
  ];
}

function contestTabs() {
  const tabs = state.draft.contests.map((contest, index) => {
    const open = () =>
      show({ contest: index, selected: new Set(), page: file.election ? state.page : (contest.page ?? 1) });
    const tab = button(contest.title || contest.id || "…", open, {
      class: "tab",
      "aria-pressed": String(index === state.contest),
    });
    tab.style.setProperty("--hue", hueOf(index));
    return tab;
  });
  return element(
    "div",
    { class: "row" },
    tabs,
    button(t("+ Contest"), () => edit(newContest), { class: "quiet" }),
  );
}

function contestButtons() {
  const { contests } = state.draft;
  const moveUp = () => contests.splice(state.contest - 1, 0, ...contests.splice(state.contest--, 1));
  const remove = () => {
    contests.splice(state.contest, 1);
    state.selected = new Set();
  };
  return [
    button(t("Move earlier"), () => edit(moveUp), { class: "quiet", disabled: state.contest === 0 }),
    button(t("Remove contest"), () => edit(remove), { class: "quiet" }),
  ];
}

function contestForm(contest) {
  const retitle = (event) =>
    (panel.querySelector(".tab[aria-pressed=true]").textContent = event.target.value || contest.id);
  const title = text(t("Contest title"), contest, "title");
  title.addEventListener("input", retitle);
  return [
    title,
    side(
      text(t("Contest id"), contest, "id"),
      text(t("Seats"), contest, "seats", {
        list: "seats",
        title: t("The most approvals on a valid ballot, or unlimited"),
      }),
      choice(t("Voters mark"), contest, "target", { "": t("Boxes"), oval: t("Ovals") }),
    ),
    element("datalist", { id: "seats" }, element("option", { value: "unlimited" })),
  ];
}

function printingForm(contest) {
  const responses = input(contest.responses?.join(", "), (value) => put(contest, "responses", listOf(value)), {
    placeholder: "for, against, abstain",
  });
  return folding(
    t("Cells, write-ins and wording"),
    field(t("A cell for each of these responses"), responses),
    side(
      text(t("Write-in spaces"), contest, "write_ins", { placeholder: 0 }),
      text(t("Heading of the names"), contest, "heading"),
    ),
    text(t("Instructions"), contest, "instructions", { placeholder: t("Made from the rules"), rows: 3 }, "textarea"),
  );
}

function trialReport({ name, cells, questions }) {
  const marked = cells.filter((cell) => cell.mark !== "blank");
  const rows = marked.map(({ option, column, mark, review }) =>
    element(
      "tr",
      {},
      element("td", {}, [option, column].filter(Boolean).join(" · ")),
      element("td", {}, READINGS[mark].join(" "), " ", review && element("span", { class: "badge warn" }, t("Review"))),
    ),
  );
  return element(
    "section",
    {},
    element(
      "div",
      { class: "row" },
      element("h2", { class: "spacer" }, name),
      button(t("Back to editing"), () => show({ trial: null })),
    ),
    element(
      "p",
      {},
      t("{marked} of {cells} cells are marked. Nothing was counted or stored.", {
        marked: marked.length,
        cells: cells.length,
      }),
    ),
    questions.map(({ option, sentence }) => element("p", { class: "notice warn" }, `${option}: ${sentence}`)),
    element("table", { class: "readings" }, rows),
  );
}
