// Who is deciding, and what they decided. Requests go one at a time, so each sees the effect of the last.

import { call, fill } from "../shared/page.js";
import { ask, warn } from "./dialogs.js";
import { election, t } from "./election.js";

export const session = { who: sessionStorage.getItem("who") };
let made = []; // this page's decisions, for undoing
let lastRequest = Promise.resolve();
let unsaved = 0;

addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

function inTurn(work) {
  const done = lastRequest.then(work);
  lastRequest = done.catch(() => {});
  return done;
}

function send(address, body) {
  return call(`api/${address}${address.includes("?") ? "&" : "?"}language=${election.language}`, body);
}

/** Resolves to the answer, or to null once the person has been told of a failure. */
export async function request(address, body) {
  try {
    const reply = await inTurn(() => send(address, body));
    if (!reply.binding || reply.binding === election.binding) return reply;
    inTurn(() => location.reload()); // the rules have changed, so what this page says a mark means may be wrong
  } catch (error) {
    warn(t("The page could not be updated"), causeOf(error));
  }
  return null;
}

function causeOf(error) {
  return error.status ? error.message : t("The server does not answer. Check that ballotocr review is still running.");
}

function say(text) {
  fill(document.querySelector("#status"), text);
}

export async function askWho() {
  const who = await ask(t("Your name"), t("Each decision is recorded with your name and the time."), session.who ?? "");
  if (who) sessionStorage.setItem("who", (session.who = who));
}

/** Sends a change, and tells the person how it went. Resolves to the server's reply, or to `{ error }`. */
async function change(address, body, done, failed) {
  try {
    const reply = await send(address, { ...body, who: session.who });
    say(done);
    if (reply.warning) warn(done, reply.warning);
    return reply;
  } catch (error) {
    say(failed);
    warn(failed, causeOf(error));
    return { error };
  }
}

/** Saves answers as one step, and resolves to whether it could. `question` is what undoing the step shows again. */
export function decide(answers, summary, { correct = false, question = null } = {}) {
  unsaved += 1;
  say(t("Saving…"));
  return inTurn(async () => {
    const { entry, error } = await change(
      "decide",
      { answers, correct },
      t("Saved: {summary}", { summary }),
      t("Not saved: {summary}", { summary }),
    );
    if (!error) made.push({ entry, summary, question });
    unsaved -= 1;
    return !error;
  });
}

/** Undoes a decision, by default this page's latest. Resolves to the question that it had answered, if any. */
export function undo(decision) {
  return inTurn(async () => {
    const { entry, summary, question } = decision ?? made.at(-1) ?? {};
    if (entry === undefined) return say(t("Nothing to undo here. Earlier decisions are under History."));
    const { error } = await change(
      "undo",
      { entry },
      t("Undone: {summary}", { summary }),
      t("Not undone: {summary}", { summary }),
    );
    if (!error || error.status) made = made.filter((mine) => mine.entry !== entry); // if unanswered, U tries again
    return error ? null : question;
  });
}
