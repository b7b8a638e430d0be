// The frame of the page. A view takes its root and `showWaiting`, and returns what to call after an undo.

import { element, fill } from "../shared/page.js";
import { election, t } from "./election.js";
import { galleryView } from "./gallery.js";
import { historyView } from "./history.js";
import { keyButton } from "./keys.js";
import { queueView } from "./queue.js";
import { askWho, session, undo } from "./session.js";
import { spotCheckView } from "./spot_check.js";

const waiting = element("span", { class: "badge", id: "waiting", hidden: true });
const VIEWS = {
  q: { label: [t("Questions"), waiting], start: queueView },
  g: { label: t("Gallery"), start: galleryView },
  s: { label: t("Spot check"), start: spotCheckView },
  h: { label: t("History"), start: historyView },
};
const tabs = Object.entries(VIEWS).map(([key, view]) =>
  keyButton(key, view.label, () => show(key), { class: "quiet" }),
);
const who = element("button", { class: "quiet who", title: t("Your name"), onclick: changeWho });
let afterUndo = () => {};

function showWaiting(number) {
  Object.assign(waiting, { hidden: false, textContent: number.toLocaleString(election.language) });
}

function show(key) {
  for (const tab of tabs) tab.setAttribute("aria-current", tab.dataset.key === key ? "page" : "false");
  const root = element("div", { class: "view" });
  fill(document.querySelector("main"), root);
  afterUndo = VIEWS[key].start(root, showWaiting);
}

async function changeWho() {
  await askWho();
  fill(who, session.who);
  who.blur();
}

const [otherLanguage, itsName] = election.language === "zh" ? ["en", "English"] : ["zh", "中文"];
document.documentElement.lang = election.tag;
document.title = `${t("Review")} · ${election.title}`;
fill(
  document.querySelector("header"),
  element("h1", {}, election.title),
  element(
    "nav",
    { class: "row" },
    tabs,
    keyButton("r", t("Report"), () => open(`report?language=${election.language}`), { class: "quiet" }),
  ),
  who,
  keyButton("l", itsName, () => (location.search = `language=${otherLanguage}`), {
    class: "quiet",
    lang: otherLanguage,
  }),
);
fill(
  document.querySelector("#undo"),
  keyButton("u", t("Undo"), () => afterUndo(undo())),
);
if (election.closed) fill(document.querySelector("#status"), t("The count is closed. Reopen it to change a decision."));

while (!session.who) await askWho();
fill(who, session.who);
show("q");
