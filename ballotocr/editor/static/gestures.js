// What the pointer and the arrow keys do on a layout's page.

import {
  areas,
  boundsOf,
  contestForNewCells,
  currentPage,
  placeholder,
  remove,
  selectedAreas,
  selectedOptions,
  stretched,
} from "./areas.js";
import { askForGrid } from "./grid.js";
import { desk, drawBand, sheet, targets } from "./sheet.js";
import { fitted } from "./snap.js";
import { adjust, edit, show, state } from "./state.js";

const SLOP_PIXELS = 3; // a press that moves less is a click
const LEAST_MM = 1.5;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

function pointOf(event) {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(sheet.getScreenCTM().inverse());
  return [x, y].map((length) => Math.round(length * 10) / 10);
}

/** Returns a function that gives the selection new bounds. All its calls are undone together. */
export function reshaper(gesture = {}) {
  const rects = [...state.selected];
  const originals = structuredClone(rects);
  const bounds = boundsOf(originals);
  return (change) =>
    adjust(gesture, () =>
      stretched(originals, bounds, change(bounds)).forEach((rect, index) => rects[index].splice(0, 4, ...rect)),
    );
}

export function select(rects) {
  state.selected = new Set(rects);
  const contest = selectedAreas().find((area) => area.contest)?.contest;
  show(contest ? { contest: state.draft.contests.indexOf(contest) } : {});
  document.querySelector(".names .selected")?.scrollIntoView({ block: "nearest" });
}

export function deleteSelection() {
  edit(() => {
    remove(selectedAreas());
    state.selected = new Set();
  });
}

function moving(start) {
  const reshape = reshaper();
  return {
    move: ([x, y]) => reshape(([left, top, width, height]) => [left + x - start[0], top + y - start[1], width, height]),
  };
}

function resizing(start, handle) {
  const reshape = reshaper();
  const resized = (bounds, point) => {
    const result = [...bounds];
    for (const axis of [0, 1].filter((each) => handle[each] !== 0.5)) {
      const pull = (point[axis] - start[axis]) * (handle[axis] ? 1 : -1);
      result[axis + 2] = Math.max(LEAST_MM, bounds[axis + 2] + pull);
      if (!handle[axis]) result[axis] += bounds[axis + 2] - result[axis + 2];
    }
    return result;
  };
  return { move: (point) => reshape((bounds) => resized(bounds, point)) };
}

function banding(start, finish) {
  const rectTo = ([x, y]) =>
    boundsOf([
      [...start, 0, 0],
      [x, y, 0, 0],
    ]);
  return { move: (point) => drawBand(rectTo(point)), end: (point) => finish(rectTo(point)) };
}

function selectWithin([x, y, width, height], adding) {
  const inside = ([left, top, across, down]) =>
    Math.abs(left + across / 2 - x - width / 2) < width / 2 && Math.abs(top + down / 2 - y - height / 2) < height / 2;
  const caught = areas().filter((area) => area.kind !== "ignore" && inside(area.rect));
  select([...(adding ? state.selected : []), ...caught.map((area) => area.rect)]);
}

function create(drawn) {
  const { tool } = state;
  if (Math.min(drawn[2], drawn[3]) < LEAST_MM) return;
  const rect = fitted(drawn);
  if (tool === "grid") return askForGrid(rect);
  edit(() => {
    if (tool === "cell") {
      const contest = contestForNewCells();
      contest.options.push({ name: placeholder(contest), cell: rect });
    } else if (tool === "write_in") selectedOptions()[0].write_in = rect;
    else (currentPage()[tool] ??= []).push(rect);
    Object.assign(state, { selected: new Set([rect]), tool: "select" });
  });
}

function begin(event) {
  const start = pointOf(event);
  const { area, handle } = targets.get(event.target) ?? {};
  const adding = event.shiftKey || event.ctrlKey || event.metaKey;
  if (state.tool !== "select") return banding(start, create);
  if (handle) return resizing(start, handle);
  if (!area) return banding(start, (rect) => selectWithin(rect, adding));
  if (adding) {
    if (!state.selected.delete(area.rect)) state.selected.add(area.rect);
    select(state.selected);
    return { move() {} };
  }
  if (!state.selected.has(area.rect)) select([area.rect]);
  return { ...moving(start), click: () => select([area.rect]) };
}

export function listenToSheet() {
  let gesture = null;
  sheet.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || state.trial) return;
    sheet.setPointerCapture(event.pointerId);
    gesture = { ...begin(event), from: event };
  });
  sheet.addEventListener("pointermove", (event) => {
    if (!gesture) return;
    gesture.moved ||=
      Math.hypot(event.clientX - gesture.from.clientX, event.clientY - gesture.from.clientY) > SLOP_PIXELS;
    if (gesture.moved) gesture.move(pointOf(event));
  });
  for (const name of ["pointerup", "pointercancel"]) {
    sheet.addEventListener(name, (event) => {
      if (!gesture) return;
      drawBand();
      if (name === "pointerup") gesture.end?.(pointOf(event));
      if (!gesture.moved) gesture.click?.();
      gesture = null;
      show();
    });
  }
  desk.addEventListener("keydown", (event) => {
    if (state.trial) return;
    if (event.key === "a" && (event.ctrlKey || event.metaKey))
      select(
        areas()
          .filter((area) => area.option)
          .map((area) => area.rect),
      );
    else if (!state.selected.size) return;
    else if (event.key === "Delete" || event.key === "Backspace") deleteSelection();
    else if (event.key in ARROWS) {
      const [right, down] = ARROWS[event.key].map((sign) => sign * (event.shiftKey ? 1 : 0.1));
      reshaper(state.selected)(([x, y, width, height]) => [x + right, y + down, width, height]);
      show();
    } else return;
    event.preventDefault();
  });
}
