// The shapes that a cell can hold: their keys, names and pictures, and what each counts as.

import { element } from "../shared/page.js";
import { contestOf, responseName, t } from "./election.js";
import { keyButton } from "./keys.js";

// A shape has the same key in every contest, so that fingers can learn it.
const SHAPES = {
  tick: { key: "1", name: t("Tick"), path: "M4 13l5 6L20 5" },
  circle: { key: "2", name: t("Circle"), path: "M12 4a8 8 0 1 0 .01 0" },
  cross: { key: "3", name: t("Cross"), path: "M5 5l14 14M19 5L5 19" },
  slash: { key: "4", name: t("Slash"), path: "M18 4L6 20" },
  backslash: { key: "5", name: t("Backslash"), path: "M6 4l12 16" },
  dash: { key: "6", name: t("Dash"), path: "M4 12h16" },
  filled: { key: "7", name: t("Filled"), path: "M7 8h10M4.5 10h15M4 12h16M4.5 14h15M7 16h10" },
  other: { key: "9", name: t("Other"), path: "M4 16L9 5 7 19l8-14-3 14 8-12-2 10" },
  blank: { key: "0", name: t("No mark"), path: "" },
};

export function shapeName(shape) {
  return SHAPES[shape].name;
}

export function shapeIcon(shape) {
  const [icon, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  icon.setAttribute("viewBox", "0 0 24 24");
  icon.classList.add("shape");
  path.setAttribute("d", SHAPES[shape].path);
  icon.append(path);
  return icon;
}

/** What a shape in this cell counts as, in words. */
export function meaning(side, cell, shape) {
  const { meanings, voiding, unmarked } = contestOf(side, cell.contest);
  if (shape in voiding) return t("Void");
  if (shape in meanings) return responseName(cell.column || meanings[shape]);
  return cell.column || unmarked === "none" ? t("no vote") : responseName(unmarked);
}

/** A button for each shape. Those that the cell's contest does not list are small. */
export function shapeButtons(side, cell, choose) {
  const { meanings, voiding } = contestOf(side, cell.contest);
  const isUsual = (shape) => shape in meanings || shape in voiding || shape === "blank" || shape === "other";
  const button = (shape) => {
    const words = [element("span", {}, shapeName(shape)), element("small", {}, meaning(side, cell, shape))];
    const attributes = { title: `${shapeName(shape)} → ${meaning(side, cell, shape)}` };
    return keyButton(
      SHAPES[shape].key,
      [shapeIcon(shape), isUsual(shape) && element("div", {}, words)],
      () => choose(shape),
      attributes,
    );
  };
  const unlisted = Object.keys(SHAPES).filter((shape) => !isUsual(shape));
  return [
    element("div", { class: "shapes" }, Object.keys(SHAPES).filter(isUsual).map(button)),
    unlisted.length > 0 &&
      element(
        "div",
        { class: "row unlisted" },
        unlisted.map(button),
        element("small", { class: "muted" }, meaning(side, cell, "other")),
      ),
  ];
}
