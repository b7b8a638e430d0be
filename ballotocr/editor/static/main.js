// The editor's bars and keys, and what is redrawn when.

import { element, fill } from "../shared/page.js";
import { checkSoon, makeBallot, progress, save, trySheet } from "./actions.js";
import { areas } from "./areas.js";
import { button } from "./fields.js";
import { listenToSheet, select } from "./gestures.js";
import { drawPanel } from "./panel.js";
import { drawSelection } from "./selection.js";
import { desk, drawSheet } from "./sheet.js";
import { file, future, isDirty, on, past, redo, show, state, undo } from "./state.js";
import { language, t } from "./words.js";

const TOOLS = {
  select: t("Select"),
  cell: t("Cell"),
  grid: t("Grid"),
  reference_marks: t("Reference mark"),
  ignore: t("Ignored area"),
};
const ZOOM_STEP = 1.5;
const MOST_ZOOM = 8;

const chooser = element("input", {
  type: "file",
  hidden: true,
  onchange: () => chooser.files[0] && trySheet(chooser.files[0]).then(() => (chooser.value = "")),
});
const status = element("span", { id: "status" });
const undoButton = button(t("Undo"), undo, { class: "quiet" });
const redoButton = button(t("Redo"), redo, { class: "quiet" });
const pageTabs = element("span", { class: "row" });

function drawStatus() {
  const [tone, words] = state.faults.length
    ? ["bad", t("Needs correcting")]
    : isDirty()
      ? ["warn", t("Not saved yet")]
      : ["good", t("No mistakes")];
  Object.assign(status, { className: `badge ${tone}`, textContent: words, ariaBusy: progress.checking });
  undoButton.disabled = !past.length;
  redoButton.disabled = !future.length;
  fill(
    document.querySelector("#messages"),
    state.notice && element("p", { class: `notice ${state.notice.tone}` }, state.notice.text),
    state.faults.map(({ place, sentence }) => button(sentence, () => goTo(place), { class: "notice bad" })),
    !state.faults.length && state.preview?.remarks.map((remark) => element("p", { class: "notice" }, remark)),
  );
}

function goTo(place) {
  const [key, index] = place;
  const contest = key === "contests" && state.draft.contests[index];
  if (contest) show({ contest: index, trial: null });
  if (file.election || place.length < 2) return;
  state.page = Math.min(state.draft.pages.length, contest ? (contest.page ?? 1) : index + 1);
  select(
    areas()
      .filter((area) => place.length > 3 && place.every((step, at) => step === area.place[at]))
      .map((area) => area.rect),
  );
}

function drawPageTabs() {
  const pages = file.election ? (state.preview?.pages ?? 1) : state.draft.pages.length;
  const turnTo = (page) => {
    show({ page, selected: new Set(), tool: "select", trial: null });
    if (file.election) checkSoon();
  };
  const tab = (page) =>
    button(String(page), () => turnTo(page), {
      class: "quiet",
      "aria-label": t("Page {number}", { number: page }),
      "aria-current": page === state.page && "page",
    });
  fill(
    pageTabs,
    state.preview && element("span", { class: "muted" }, state.preview.paper),
    pages > 1 && [
      element("span", { class: "muted" }, t("Page")),
      Array.from({ length: pages }, (_, index) => tab(index + 1)),
    ],
  );
}

function zoomBy(factor) {
  const centre = [
    (desk.scrollLeft + desk.clientWidth / 2) / desk.scrollWidth,
    (desk.scrollTop + desk.clientHeight / 2) / desk.scrollHeight,
  ];
  state.zoom = Math.min(MOST_ZOOM, Math.max(1, state.zoom * factor));
  drawSheet();
  desk.scrollTo(
    centre[0] * desk.scrollWidth - desk.clientWidth / 2,
    centre[1] * desk.scrollHeight - desk.clientHeight / 2,
  );
  desk.querySelector(".frame + .handle")?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

const toolButtons = Object.entries(file.election ? {} : TOOLS).map(([tool, label]) =>
  button(label, () => show({ tool, trial: null }), { class: "quiet", value: tool }),
);

function drawAll() {
  for (const each of toolButtons) each.ariaPressed = each.value === state.tool && !state.trial;
  drawPageTabs();
  drawPanel();
  drawStatus();
  drawSheet();
}

function onKey(event) {
  const typing = event.target.matches("input, textarea");
  if (document.querySelector("#dialog").open || event.isComposing) return;
  if (event.key === "Escape") return show({ tool: "select", selected: new Set(), trial: null });
  const keys = { s: save, ...(!typing && { z: event.shiftKey ? redo : undo, y: redo }) };
  const action = (event.ctrlKey || event.metaKey) && keys[event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  action();
}

document.title = `${file.name} · ballotocr`;
document.documentElement.lang = language === "zh" ? "zh-Hans" : "en";
fill(
  document.querySelector("#bar"),
  element("h1", {}, file.name),
  status,
  element("span", { class: "spacer" }),
  undoButton,
  redoButton,
  chooser,
  button(t("Try a marked sheet…"), () => chooser.click()),
  file.election && button(t("Make the ballot"), makeBallot),
  button(t("Save"), save, { class: "primary" }),
);
fill(
  document.querySelector("#tools"),
  toolButtons,
  element("span", { class: "spacer" }),
  pageTabs,
  button("−", () => zoomBy(1 / ZOOM_STEP), { "aria-label": t("Zoom out") }),
  button("+", () => zoomBy(ZOOM_STEP), { "aria-label": t("Zoom in") }),
);

on("view", drawAll);
on("draft", checkSoon);
on("selection", drawSelection);
on("checked", drawPageTabs);
for (const name of ["draft", "checked"]) on(name, drawStatus);
for (const name of ["draft", "checked", "selection"]) on(name, drawSheet);
desk.addEventListener(
  "wheel",
  (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    zoomBy(ZOOM_STEP ** Math.max(-1, Math.min(1, -event.deltaY / 100)));
  },
  { passive: false },
);
addEventListener("resize", drawSheet);
addEventListener("keydown", onKey);
addEventListener("beforeunload", (event) => isDirty() && event.preventDefault());
if (!file.election) listenToSheet();
checkSoon();
drawAll();
