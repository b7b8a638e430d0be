// Draws the page: a layout's areas over its blank, an election's preview, or a marked sheet with its readings.

import { fill } from "../shared/page.js";
import { areas, boundsOf, currentPage } from "./areas.js";
import { backdrop } from "./snap.js";
import { file, state } from "./state.js";
import { READINGS, t } from "./words.js";

const HANDLE_PIXELS = matchMedia("(pointer: coarse)").matches ? 16 : 8;
const HANDLES = { nw: [0, 0], n: [0.5, 0], ne: [1, 0], e: [1, 0.5], se: [1, 1], s: [0.5, 1], sw: [0, 1], w: [0, 0.5] };
const DESK_PADDING = 32;

export const desk = document.querySelector("#desk");
export const sheet = document.querySelector("#sheet");
/** What each shape on the sheet stands for: an area, or the position of a handle. */
export const targets = new WeakMap();

const picture = shape("image", { preserveAspectRatio: "none" });
const overlay = shape("g");
const band = shape("rect", { class: "frame" });
sheet.append(picture, overlay, band);

function shape(tag, attributes = {}, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const box = ([x, y, width, height]) => ({ x, y, width: Math.max(width, 0), height: Math.max(height, 0) });

function tinted(hue, node) {
  node.style.setProperty("--hue", hue);
  return node;
}

function standingFor(target, node) {
  targets.set(node, target);
  return node;
}

/** Shows the rectangle being dragged out, or none. */
export function drawBand(rect = [0, 0, 0, 0]) {
  for (const [name, value] of Object.entries(box(rect))) band.setAttribute(name, value);
}

export function drawSheet() {
  const { trial, preview } = state;
  const [width, height] = trial?.size ?? (file.election ? preview?.size : currentPage()?.size) ?? [210, 297];
  const tallest = desk.offsetHeight + desk.nextElementSibling.offsetHeight; // a message must not rescale the page mid-drag
  const fit = Math.min((desk.clientWidth - DESK_PADDING) / width, (tallest - DESK_PADDING) / height);
  const scale = fit * state.zoom;
  sheet.setAttribute("viewBox", `0 0 ${width} ${height}`);
  sheet.setAttribute("aria-label", t("Page {number}", { number: state.page }));
  Object.assign(sheet.style, { width: `${width * scale}px`, height: `${height * scale}px` });
  sheet.classList.toggle("drawing", state.tool !== "select");
  sheet.classList.toggle("stale", file.election && state.faults.length > 0);

  const address = trial?.address ?? (file.election ? preview?.address : backdrop()) ?? "";
  if (picture.getAttribute("href") !== address) picture.setAttribute("href", address);
  picture.style.visibility = address ? "visible" : "hidden";
  picture.setAttribute("width", width);
  picture.setAttribute("height", height);
  fill(
    overlay,
    trial ? trial.cells.map(drawReading) : !file.election && [drawAreas(), drawHandles(HANDLE_PIXELS / scale)],
  );
}

function drawAreas() {
  const faulty = new Set(state.faults.map((fault) => JSON.stringify(fault.place)));
  return areas().map((area) => {
    const { rect, kind, option, column, place } = area;
    const isFaulty = faulty.has(JSON.stringify(place)) || (option && faulty.has(JSON.stringify(place.slice(0, 4))));
    const classes = ["area", kind, state.selected.has(rect) && "selected", isFaulty && "faulty"].filter(Boolean);
    const name = option
      ? [option.name, column].filter(Boolean).join(" · ")
      : t(kind === "ignore" ? "Ignored area" : "Reference mark");
    const outline = shape("rect", { ...box(rect), class: classes.join(" ") }, shape("title", {}, name));
    if (area.contest?.target === "oval" && kind === "cell") outline.setAttribute("rx", Math.max(rect[3], 0) / 2);
    const label = kind === "cell" && (rect[2] >= 12 && !column ? name : `${area.number + 1} ${column}`.trim());
    return tinted(area.hue, shape("g", {}, standingFor({ area }, outline), label ? drawLabel(label, rect) : ""));
  });
}

/** Text in the middle of a rectangle, cut short if it would be too small to read. */
function drawLabel(text, [x, y, width, height]) {
  const ems = (characters) => characters.reduce((sum, character) => sum + (character > "\u2e80" ? 1 : 0.65), 0);
  const characters = [...text];
  while (characters.length > 3 && ems(characters) * 2.2 > width) characters.splice(-2, 2, "…");
  const size = Math.max(0.1, Math.min(3, height * 0.55, (width * 0.85) / ems(characters)));
  return shape("text", { x: x + width / 2, y: y + height / 2, "font-size": size }, characters.join(""));
}

function drawHandles(side) {
  if (!state.selected.size || state.tool !== "select") return [];
  const bounds = boundsOf([...state.selected]);
  const handles = Object.entries(HANDLES).map(([name, handle]) => {
    // Handles sit just outside, so that a small cell can still be dragged by its middle.
    const [x, y] = [0, 1].map((axis) => bounds[axis] + handle[axis] * bounds[axis + 2] + (handle[axis] - 1) * side);
    return standingFor({ handle }, shape("rect", { ...box([x, y, side, side]), class: `handle ${name}` }));
  });
  return [shape("rect", { ...box(bounds), class: "frame" }), handles];
}

function drawReading({ rect, mark, review }) {
  const hue = review ? "#d97400" : mark === "blank" ? "#8894a5" : "#17693b";
  const side = Math.min(4.5, rect[2] / 2, rect[3] * 0.7);
  const sign = mark === "blank" ? "" : drawLabel(READINGS[mark][0], [rect[0], rect[1], side, side]);
  return tinted(hue, shape("g", {}, shape("rect", { ...box(rect), class: "reading" }), sign));
}
