// Pictures of sheets, with the places in question outlined.

import { element, fill } from "../shared/page.js";
import { closeUp, grown, wholePage } from "./areas.js";
import { election, sideOf, t } from "./election.js";
import { keyButton } from "./keys.js";

const KEPT = 80; // two screenfuls of tiles, and their rows
const bitmaps = new Map();

async function download(address) {
  const response = await fetch(address);
  if (!response.ok) throw new Error((await response.json()).error);
  return createImageBitmap(await response.blob());
}

function bitmapOf(sheet, area) {
  const query = (area ?? []).map((mm) => `&area=${mm.toFixed(2)}`).join("");
  const address = `pictures/${sheet.id}?language=${election.language}${query}`;
  if (!bitmaps.has(address)) {
    bitmaps.set(address, download(address));
    bitmaps.get(address).catch(() => bitmaps.delete(address));
    if (bitmaps.size > KEPT) bitmaps.delete(bitmaps.keys().next().value);
  }
  return bitmaps.get(address);
}

/**
 * An upright `area` of a sheet that was read, or the whole image of one that was not. `part` shows only some of it.
 * The figure has `ready`, a promise of whether there is a picture; `point(rect)`; and `turn()`.
 */
export function picture(sheet, area, { part = area, outlines = [], caption = null } = {}) {
  const canvas = element("canvas", { role: "img", "aria-label": sheet.file, width: 0, height: 0 });
  const figure = element("figure", { class: "picture" }, caption && element("figcaption", {}, caption), canvas);
  let [bitmap, cursor, turns] = [null, null, 0];

  function drawPart() {
    const scale = Math.max(bitmap.width / area[2], 400 / part[2]); // outlines stay crisp in a close-up
    [canvas.width, canvas.height] = [part[2] * scale, part[3] * scale];
    const pen = canvas.getContext("2d");
    pen.setTransform(scale, 0, 0, scale, -part[0] * scale, -part[1] * scale);
    pen.imageSmoothingQuality = "high";
    pen.drawImage(bitmap, ...area);
    // Multiplied, an outline cannot hide the ink under it.
    Object.assign(pen, {
      globalCompositeOperation: "multiply",
      strokeStyle: "#ff9c1a",
      lineWidth: Math.max(part[2], part[3]) / 330 + 0.22,
      lineJoin: "round",
    });
    for (const rect of outlines) pen.strokeRect(...grown(rect, 0.9));
    pen.strokeStyle = "#7fadf5";
    if (cursor) pen.strokeRect(...grown(cursor, 0.9));
  }

  function drawTurned() {
    [canvas.width, canvas.height] = turns % 2 ? [bitmap.height, bitmap.width] : [bitmap.width, bitmap.height];
    const pen = canvas.getContext("2d");
    pen.translate(canvas.width / 2, canvas.height / 2);
    pen.rotate((turns * Math.PI) / 2);
    pen.drawImage(bitmap, -bitmap.width / 2, -bitmap.height / 2);
  }

  const draw = () => bitmap && (sheet.located ? drawPart() : drawTurned());
  figure.point = (rect) => {
    cursor = rect;
    draw();
  };
  figure.turn = () => {
    turns += 1;
    draw();
  };
  figure.ready = bitmapOf(sheet, sheet.located ? area : null).then(
    (loaded) => {
      bitmap = loaded;
      draw();
      return true;
    },
    (error) => {
      canvas.replaceWith(element("p", { class: "notice warn" }, error.message));
      return false;
    },
  );
  return figure;
}

/** A close-up of `rect`, and the `area` around it. */
export function inContext(sheet, rect, area) {
  const context = picture(sheet, area, { outlines: [rect] });
  if (!sheet.located) return [context];
  const detail = picture(sheet, area, { part: closeUp(rect), outlines: [rect] });
  context.classList.add(area[2] > 2 * area[3] || rect[2] > 3 * rect[3] ? "wide" : "tall");
  return [detail, context];
}

export function wholeSheet(sheet, options) {
  return picture(sheet, sheet.located && wholePage(sideOf(sheet)), options);
}

/** Where pictures stand, with `tools` under them. Space swaps them for the ones that `whole()` makes. */
export function stage(figures, whole, tools = []) {
  const shown = element("div", { class: "figures", tabindex: -1 }, figures);
  const toggle = (name, { currentTarget }) => {
    const isOn = shown.classList.toggle(name);
    currentTarget.setAttribute("aria-pressed", isOn);
    return isOn;
  };
  const buttons = [
    whole && keyButton(" ", t("Whole sheet"), (event) => fill(shown, toggle("whole", event) ? whole() : figures)),
    keyButton("z", t("Enlarge"), (event) => toggle("enlarged", event) && shown.focus()), // so that PgDn scrolls it
  ];
  return element("section", { class: "stage" }, shown, element("div", { class: "row tools" }, buttons, tools));
}
