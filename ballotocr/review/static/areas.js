// Which part of a page to show. A rectangle is [x, y, width, height] in millimetres.

const NAME_REACH = 170; // mm along a row: the farthest that a name is from its cell
const COLUMN_REACH = 55; // mm above and below a cell, where names stand in columns

export function grown([x, y, width, height], across, down = across) {
  return [x - across, y - down, width + 2 * across, height + 2 * down];
}

export function around(rects) {
  const [left, top] = [0, 1].map((axis) => Math.min(...rects.map((rect) => rect[axis])));
  const [right, bottom] = [0, 1].map((axis) => Math.max(...rects.map((rect) => rect[axis] + rect[axis + 2])));
  return [left, top, right - left, bottom - top];
}

function onPage(side, [x, y, width, height]) {
  const [left, top] = [Math.max(x, 0), Math.max(y, 0)];
  return [left, top, Math.min(x + width, side.size[0]) - left, Math.min(y + height, side.size[1]) - top];
}

export function wholePage(side) {
  return grown([0, 0, ...side.size], 4);
}

/** A cell and enough of its neighbours to show a mark that crosses the rules. */
export function closeUp(rect) {
  const margin = Math.max(3, 0.45 * Math.min(rect[2], rect[3]));
  return grown(rect, margin);
}

/** Whether another option's cell is so close beside this one that the names must be above or below. */
function standsInColumns(side, cell) {
  const [x, y, width, height] = cell.rect;
  const isBeside = ({ option, rect }) =>
    option !== cell.option && Math.abs(rect[1] - y) < height / 2 && Math.abs(rect[0] - x) < width + 12;
  return side.cells.some((other) => other.contest === cell.contest && isBeside(other));
}

/** Some cells of one contest with their names, their neighbours and any `extra` rectangles. */
export function withNames(side, cells, extra = []) {
  const rect = around([...cells.map((cell) => cell.rect), ...extra]);
  const rows = Math.max(12, 1.6 * cells[0].rect[3]);
  return onPage(
    side,
    standsInColumns(side, cells[0]) ? grown(rect, COLUMN_REACH, COLUMN_REACH) : grown(rect, NAME_REACH, rows),
  );
}
