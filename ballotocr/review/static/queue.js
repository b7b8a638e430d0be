// The open questions, one at a time. The next few are drawn in advance, and decisions are saved behind them.

import { element, fill } from "../shared/page.js";
import { contestCard, markCard, settle, writeInCard } from "./cards.js";
import { t } from "./election.js";
import { formCard } from "./form_card.js";
import { keyButton } from "./keys.js";
import { decide, request } from "./session.js";
import { rescanCard, setAsideCard } from "./sheet_cards.js";

const CARDS = {
  mark: markCard,
  ink: contestCard,
  "write-in": writeInCard,
  rescan: rescanCard,
  "set-aside": setAsideCard,
  form: formCard,
};
const AHEAD = 5; // questions drawn in advance
const POLL_MS = 3000; // a running scan adds questions; asking also keeps ours reserved

/** Tells the server which page is asking, so that two people are not dealt the same questions. */
export const desk = Math.random().toString(36).slice(2);

export function queueView(root, showWaiting) {
  const unsaved = new Map(); // answered here but not yet acknowledged, by key
  const skipped = new Set();
  let upcoming = []; // of { question, node, basis }
  let current = null;
  let waiting = null;
  let undos = 0; // under way

  function prepare(question, sheets) {
    const basis = JSON.stringify([question, sheets[question.sheet]]);
    const drawn = upcoming.find((item) => item.basis === basis);
    if (drawn) return drawn;
    const node = CARDS[question.kind](question, sheets, (answers, summary) => answer(question, answers, summary));
    node.dataset.kind = question.kind;
    node.querySelector(".tools").prepend(keyButton("arrowright", t("Skip"), skip));
    return { question, node, basis };
  }

  async function refill() {
    const dealt = await request("next", { desk, skipped: [...skipped], limit: AHEAD });
    if (!dealt || !root.isConnected) return;
    showWaiting((waiting = dealt.waiting));
    const isNew = ({ key }) => !unsaved.has(key) && !skipped.has(key) && key !== current?.question.key;
    upcoming = dealt.questions.filter(isNew).map((question) => prepare(question, dealt.sheets));
    if (!current && undos === 0) advance();
  }

  function advance() {
    // A card that lists other cells must wait for any decision that changes them.
    const isStale = ({ question }) => question.kind !== "mark" && [...unsaved.values()].includes(question.sheet);
    current = upcoming.length && !isStale(upcoming[0]) ? upcoming.shift() : null;
    if (!current) return fill(root, unsaved.size === 0 && waiting !== null && ending());
    fill(root, current.node);
    current.node.dispatchEvent(new Event("shown"));
    settle(current.node);
  }

  function ending() {
    const again = () => {
      skipped.clear();
      refill();
    };
    if (waiting > 0 && skipped.size > 0) {
      return element(
        "div",
        { class: "ending" },
        element("h2", {}, t("Only skipped questions are left")),
        keyButton("enter", t("Show them again"), again, { class: "primary" }),
      );
    }
    return waiting === 0 && nothingWaiting();
  }

  async function answer(question, answers, summary) {
    unsaved.set(question.key, question.sheet);
    const saving = decide(answers, summary, { question });
    advance();
    await saving;
    unsaved.delete(question.key);
    upcoming = upcoming.filter((item) => item.question.sheet !== question.sheet); // they may be settled now
    refill();
  }

  function skip() {
    skipped.add(current.question.key);
    advance();
    refill();
  }

  const poll = setInterval(
    () => (root.isConnected ? document.querySelector("dialog[open]") || refill() : clearInterval(poll)),
    POLL_MS,
  );
  refill();

  /** Follows an undo. The screen is cleared at once, so that a quick next key cannot land on the wrong ballot. */
  return async (undoing) => {
    [undos, current, upcoming] = [undos + 1, null, []];
    fill(root);
    const question = await undoing;
    const fresh = question && (await request("sheets", [question.sheet, question.twin].filter(Boolean)));
    undos -= 1;
    if (undos === 0 && fresh?.sheets[question.sheet]) {
      upcoming = [prepare(question, fresh.sheets)];
      advance();
    }
    refill();
  };
}

function nothingWaiting() {
  const advice = t(
    "New questions appear here while a scan runs. Before closing the count, look through the spot check.",
  );
  return element(
    "div",
    { class: "ending done" },
    element("h2", {}, t("Nothing is waiting")),
    element("p", { class: "muted" }, advice),
  );
}
