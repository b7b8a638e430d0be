// A screenful of small pictures with a cursor, beside a panel about the one under it.

import { element, fill } from "../shared/page.js";
import { closeUp, withNames } from "./areas.js";
import { heading, origin } from "./cards.js";
import { cellName, contestOf, sideOf, t } from "./election.js";
import { keyButton } from "./keys.js";
import { picture, stage, wholeSheet } from "./pictures.js";
import { shapeButtons } from "./shapes.js";

export const TILES = 24; // all are in view at once, so none is confirmed unseen

/** A tile of one cell. */
export function cellTile(sheet, index) {
  const side = sideOf(sheet);
  const cell = side.cells[index];
  return {
    sheet,
    side,
    cell,
    outlines: [cell.rect],
    figure: picture(sheet, closeUp(cell.rect), { outlines: [cell.rect] }),
  };
}

/** The panel for a tile of one cell: its row, and a key for each shape. */
export function cellPanel({ sheet, side, cell, outlines }, choose, question = {}) {
  return [
    heading(question, contestOf(side, cell.contest).title, cellName(cell)),
    picture(sheet, withNames(side, [cell]), { outlines }),
    element("div", { class: "choices" }, shapeButtons(side, cell, choose)),
  ];
}

/** A drop-down list of `names`, which N and P step through. */
export function groupChooser(names, chosen, choose) {
  const options = names.map((name, place) => element("option", { selected: place === chosen }, name));
  const step = (by) => choose((chosen + by + names.length) % names.length);
  const button = (key, sign, title, by) =>
    keyButton(key, sign, () => step(by), { title, "aria-label": title, disabled: names.length < 2 });
  return [
    element("select", { "aria-label": t("Group"), onchange: (event) => choose(event.target.selectedIndex) }, options),
    button("p", "‹", t("Previous group"), -1),
    button("n", "›", t("Next group"), 1),
  ];
}

/**
 * Each tile has a `sheet`, a `figure` and `outlines`. `caption(tile)` and `panel(tile)` describe one.
 * `next()` is called once all are drawn, to fetch the next screenful's pictures meanwhile.
 * Returns the `node`, `move(by)`, `redraw(tile)` and `place()`.
 */
export function tileBoard(tiles, { bar, caption, panel, footer = null, start = 0, next = () => {} }) {
  const captions = tiles.map((tile) => element("div", { class: "caption" }, caption(tile)));
  const nodes = tiles.map((tile, place) =>
    element("li", { onclick: () => move(place - at) }, tile.figure, captions[place]),
  );
  const grid = element("ul", { class: `tiles ${tiles.length <= 6 ? "few" : tiles.length <= 12 ? "some" : ""}` }, nodes);
  const [details, source] = [element("div", { class: "steps" }), element("span", { class: "origin muted" })];
  const whole = element("div", { class: "figures" });
  let at = Math.min(start, tiles.length - 1);

  function move(by) {
    nodes[at].removeAttribute("aria-current");
    if (tiles[at + by]) at += by;
    nodes[at].setAttribute("aria-current", "true");
    fill(details, panel(tiles[at]));
    fill(source, origin(tiles[at].sheet));
    if (whole.isConnected) showWhole();
  }

  function showWhole() {
    fill(whole, wholeSheet(tiles[at].sheet, { outlines: tiles[at].outlines }));
    return whole;
  }

  const columns = () => (grid.isConnected ? getComputedStyle(grid).gridTemplateColumns.split(" ").length : 1);
  const steps = { arrowleft: () => -1, arrowright: () => 1, arrowup: () => -columns(), arrowdown: () => columns() };
  const arrows = Object.entries(steps).map(([key, by]) =>
    keyButton(key, null, () => move(by()), { class: "quiet arrow", tabindex: -1 }),
  );
  const pictures = stage([grid], showWhole, [arrows, source]);
  pictures.prepend(element("div", { class: "row" }, bar));
  const side = element("section", { class: "panel card", inert: true }, details, footer);
  const node = element("article", { class: "item board" }, pictures, side);
  Promise.all(tiles.map(async (tile) => (tile.isSeen = await tile.figure.ready))).then(() => {
    side.inert = false;
    node.dataset.ready = "";
    if (node.isConnected) next();
  });
  move(0);
  return { node, move, redraw: (tile) => fill(captions[tiles.indexOf(tile)], caption(tile)), place: () => at };
}
