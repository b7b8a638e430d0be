// What the page asks of the server.

import { call } from "../shared/page.js";
import { announce, file, isDirty, show, state } from "./state.js";
import { t } from "./words.js";

const PAUSE_MS = 200; // after the last edit, before the draft is checked

let timer = null;
let checks = 0;
export const progress = { checking: false };

export function checkSoon() {
  clearTimeout(timer);
  progress.checking = true;
  const mine = ++checks;
  timer = setTimeout(async () => {
    const failed = (error) => ({ faults: [{ place: [], sentence: explained(error) }] });
    const { faults, preview } = await call("api/check", { draft: state.draft, page: state.page }).catch(failed);
    if (mine !== checks) return;
    state.faults = faults;
    if (preview)
      Object.assign(state, {
        page: preview.page,
        preview: { ...preview, address: `data:image/png;base64,${preview.picture}` },
      });
    progress.checking = false;
    announce("checked");
  }, PAUSE_MS);
}

function explained(error) {
  return error.status
    ? error.message
    : t("The editor has stopped. Keep this page open until you have copied what you need.");
}

/** Runs an action, and shows the sentence that it returns or the reason that it failed. */
async function reporting(failure, action) {
  try {
    const text = await action();
    state.notice = text ? { tone: "good", text } : null;
  } catch (error) {
    state.notice = { tone: "bad", text: `${failure} ${explained(error)}` };
  }
  announce("checked");
}

async function write() {
  const sent = JSON.stringify(state.draft);
  const { version, backup } = await call("api/save", { draft: state.draft, version: file.version });
  file.version = version;
  state.saved = sent;
  return t(backup ? "Saved {name}. The original is kept as {backup}." : "Saved {name}.", { name: file.name, backup });
}

export const save = () => reporting(t("Not saved."), write);

export const makeBallot = () =>
  reporting(t("No ballot was made."), async () => {
    if (isDirty()) await write();
    const { folder, earlier } = await call("api/design", { draft: state.draft });
    const made = t("Wrote ballot.pdf and ballot.yaml in {folder}. Print at actual size.", { folder });
    return earlier ? `${made} ${t("The earlier design is now in {earlier}.", { earlier })}` : made;
  });

export const trySheet = (scan) =>
  reporting(t("This sheet was not read."), async () => {
    show({ trial: null, notice: { tone: "", text: t("Reading…") } });
    const address = await new Promise((resolve, reject) => {
      const reader = Object.assign(new FileReader(), { onload: () => resolve(reader.result), onerror: reject });
      reader.readAsDataURL(scan);
    });
    const trial = await call("api/try", { draft: state.draft, image: address.split(",")[1] ?? "" });
    show({ trial: { ...trial, name: scan.name, address: `data:image/jpeg;base64,${trial.picture}` }, tool: "select" });
  });
