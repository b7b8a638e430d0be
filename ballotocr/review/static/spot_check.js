// What was counted without asking, least sure first, and the invalid votes. Any of it can be corrected.

import { element, fill } from "../shared/page.js";
import { around, grown, withNames } from "./areas.js";
import { contestCard, heading, markAnswer, markSummary } from "./cards.js";
import { contestOf, responseName, sideOf, t } from "./election.js";
import { keyButton } from "./keys.js";
import { picture } from "./pictures.js";
import { decide, request } from "./session.js";
import { shapeIcon, shapeName } from "./shapes.js";
import { cellPanel, cellTile, groupChooser, TILES, tileBoard } from "./tiles.js";

const FAULTS = { overvoted: t("Too many choices"), undervoted: t("Too few choices"), voided: t("Void") };

export function spotCheckView(root) {
  let [chosen, offset] = [0, 0];
  let groups = null; // fetched once, since the server must go through every sheet for them

  async function load(start = 0) {
    fill(root);
    groups ??= (await request("spot-groups"))?.concat({ isInvalid: true });
    if (!groups) return;
    const { contest, response, isInvalid } = groups[chosen];
    const page = await request(isInvalid ? "invalid" : "counted", { contest, response, offset, limit: 2 * TILES });
    if (!page) return;
    const bar = toolBar(page.items.length > TILES);
    const { items } = page;
    if (items.length === 0)
      return fill(
        root,
        element(
          "div",
          { class: "ending" },
          element("h2", {}, t("Nothing in this group")),
          element("div", { class: "row" }, bar),
        ),
      );
    (isInvalid ? showInvalid : showCounted)(items, page.sheets, { bar, start });
  }

  function goTo(group, first) {
    [chosen, offset] = [group, first];
    load();
  }

  function toolBar(hasMore) {
    const name = ({ isInvalid, title, response, size }) =>
      isInvalid
        ? t("Overvotes and other invalid votes")
        : `${title} · ${response ? responseName(response) : t("No mark")} (${size})`;
    const turn = (by) => goTo(chosen, offset + by * TILES);
    return [
      groupChooser(groups.map(name), chosen, (place) => goTo(place, 0)),
      keyButton("pageup", null, () => turn(-1), { disabled: offset === 0, "aria-label": t("Previous") }),
      element("span", { class: "muted" }, offset / TILES + 1),
      keyButton("pagedown", null, () => turn(1), { disabled: !hasMore, "aria-label": t("Next") }),
    ];
  }

  function showCounted(items, sheets, options) {
    const tileOf = (item) => ({
      ...cellTile(sheets[item.sheet], item.cell),
      mark: item.mark,
      confidence: item.confidence,
    });
    const [tiles, next] = [items.slice(0, TILES).map(tileOf), () => items.slice(TILES).map(tileOf)];
    async function correct(tile, mark) {
      if (
        await decide([markAnswer(tile.sheet, tile.cell.index, mark)], markSummary(tile.cell, mark), { correct: true })
      ) {
        Object.assign(tile, { mark, isCorrected: true });
        board.redraw(tile);
      }
    }
    const caption = ({ mark, confidence, isCorrected }) =>
      element(
        "span",
        { class: isCorrected ? "changed" : "" },
        shapeIcon(mark),
        isCorrected ? shapeName(mark) : `${(Math.floor(1000 * confidence) / 10).toFixed(1)}%`,
      );
    const advice = { sentence: t("The least sure come first. To correct one, press the key of its shape.") };
    const board = tileBoard(tiles, {
      ...options,
      caption,
      next,
      panel: (tile) => cellPanel(tile, (mark) => correct(tile, mark), advice),
    });
    fill(root, board.node);
  }

  function showInvalid(items, sheets, options) {
    const tiles = items.slice(0, TILES).map((item) => {
      const sheet = sheets[item.sheet];
      const side = sideOf(sheet);
      const cells = side.cells.filter((cell) => cell.contest === item.contest);
      const area = around(cells.map((cell) => cell.rect));
      return {
        item,
        sheet,
        contest: contestOf(side, item.contest),
        named: withNames(side, cells),
        outlines: [area],
        figure: picture(sheet, grown(area, 4)),
      };
    });
    function open({ item }) {
      const back = () => load(board.place());
      const save = (answers, summary) => {
        if (answers.length > 0) decide(answers, summary, { correct: true });
        back();
      };
      const node = contestCard({ ...item, sentence: FAULTS[item.fault] }, sheets, save);
      node.querySelector(".tools").prepend(keyButton("escape", t("Back"), back));
      fill(root, node);
    }
    const panel = (tile) => [
      heading({}, FAULTS[tile.item.fault], tile.contest.title),
      picture(tile.sheet, tile.named),
      keyButton("enter", t("Open and correct"), () => open(tile), { class: "primary" }),
    ];
    const board = tileBoard(tiles, { ...options, caption: ({ item }) => FAULTS[item.fault], panel });
    fill(root, board.node);
  }

  load();
  return () => load();
}
