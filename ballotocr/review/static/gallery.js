// Doubtful marks with the same guess and the same reason, to confirm a screenful at a time.

import { element, fill } from "../shared/page.js";
import { guessLine, markAnswer } from "./cards.js";
import { t } from "./election.js";
import { keyButton } from "./keys.js";
import { desk } from "./queue.js";
import { decide, request } from "./session.js";
import { shapeName } from "./shapes.js";
import { cellPanel, cellTile, groupChooser, TILES, tileBoard } from "./tiles.js";

export function galleryView(root, showWaiting) {
  const skipped = new Set();
  let wanted = null;

  async function load() {
    fill(root);
    const dealt = await request("gallery", { desk, skipped: [...skipped], group: wanted, limit: 2 * TILES });
    if (!dealt) return;
    showWaiting(dealt.waiting);
    if (dealt.questions.length > 0) return show(dealt);
    const advice = dealt.waiting > 0 && element("p", { class: "muted" }, t("Answer the other questions one by one."));
    fill(root, element("div", { class: "ending" }, element("h2", {}, t("No marks are left for the gallery")), advice));
  }

  function show({ groups, chosen, questions, sheets }) {
    wanted = groups[chosen].group;
    const tileOf = (question) => ({
      ...cellTile(sheets[question.sheet], question.cell),
      question,
      mark: question.guess,
    });
    const tiles = questions.slice(0, TILES).map(tileOf);
    const set = (tile, mark) => {
      tile.mark = mark;
      board.redraw(tile);
      board.move(1);
    };

    function confirm() {
      const sure = tiles.filter((tile) => tile.mark && tile.isSeen);
      for (const tile of tiles) if (!sure.includes(tile)) skipped.add(tile.question.key);
      const answers = sure.map((tile) => markAnswer(tile.sheet, tile.cell.index, tile.mark));
      if (answers.length > 0) decide(answers, t("{number} marks", { number: answers.length }));
      load();
    }

    const names = groups.map(({ group: [guess], sentence, size }) => `${shapeName(guess)} (${size}) · ${sentence}`);
    const board = tileBoard(tiles, {
      bar: groupChooser(names, chosen, (place) => {
        wanted = groups[place].group;
        load();
      }),
      caption: ({ side, cell, mark, question }) =>
        element(
          "span",
          { class: mark === question.guess ? "" : "changed" },
          mark ? guessLine(side, cell, mark) : t("Left for later"),
        ),
      panel: (tile) => [
        cellPanel(tile, (mark) => set(tile, mark), { decisive: tile.question.decisive }),
        keyButton("x", t("Leave this one for later"), () => set(tile, null)),
      ],
      next: () => questions.slice(TILES).map(tileOf),
      footer: keyButton("enter", t("Confirm all as labelled"), confirm, { class: "primary guess" }),
    });
    fill(root, board.node);
  }

  load();
  return load;
}
