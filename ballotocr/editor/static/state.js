// The draft, its history, and what is being looked at. Views listen for "draft" (any edit) and "view" (redraw all).

import { call } from "../shared/page.js";

const MOST_UNDO = 200;

export const file = await call("api/document");
if (file.election) file.draft.design ??= {};
export const state = {
  draft: file.draft,
  saved: JSON.stringify(file.draft),
  page: 1,
  contest: 0,
  tool: "select",
  zoom: 1,
  selected: new Set(), // of rectangles: the very arrays that the draft holds
  faults: [],
  preview: null, // of an election
  trial: null, // a marked sheet, as it was read
  notice: null,
};
export const past = [];
export const future = [];

const events = new EventTarget();
let lastGesture = null;

export const on = (name, listener) => events.addEventListener(name, listener);
export const announce = (...names) => names.forEach((name) => events.dispatchEvent(new Event(name)));
export const isDirty = () => JSON.stringify(state.draft) !== state.saved;
export const currentContest = () => state.draft.contests[state.contest];

export function show(changes = {}) {
  Object.assign(state, changes);
  state.contest = Math.max(0, Math.min(state.contest, state.draft.contests.length - 1));
  if (state.tool === "write_in" && !state.selected.size) state.tool = "select";
  announce("view");
}

/** Changes the draft and leaves the forms as they are. Steps of one `gesture`, such as typing, are undone together. */
export function adjust(gesture, change) {
  if (gesture === null || gesture !== lastGesture) past.push(JSON.stringify(state.draft));
  if (past.length > MOST_UNDO) past.shift();
  lastGesture = gesture;
  future.length = 0;
  change();
  state.notice = null;
  announce("draft");
}

/** Changes the draft and redraws everything. */
export function edit(change) {
  adjust(null, change);
  show();
}

function travel(from, to) {
  if (!from.length) return;
  to.push(JSON.stringify(state.draft));
  lastGesture = null;
  show({ draft: JSON.parse(from.pop()), selected: new Set(), trial: null, notice: null });
  announce("draft");
}

export const undo = () => travel(past, future);
export const redo = () => travel(future, past);

/** The first of "stem 1", "stem 2" and so on that is not taken. */
export function freeName(stem, taken) {
  const used = new Set(taken);
  for (let number = used.size + 1; ; number++) if (!used.has(stem + number)) return stem + number;
}
