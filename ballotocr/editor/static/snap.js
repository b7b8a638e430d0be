// The picture behind a page, and fitting rectangles to the lines printed on it.

import { currentPage, tidy } from "./areas.js";

const REACH_MM = 1.5;
const LINE_DARKNESS = 0.3; // mean, from 0 to 1: text along an edge is lighter than this, a thin rule darker
const CORNER_SHARE = 0.15; // of an edge, left out at each end

const backdrops = new Map();

/** The address of the page's blank. Its pixels are fetched once, for fitting. */
export function backdrop() {
  const name = currentPage()?.blank;
  if (!name) return null;
  if (!backdrops.has(name)) {
    const image = Object.assign(new Image(), { src: `api/blank?name=${encodeURIComponent(name)}` });
    backdrops.set(name, { address: image.src });
    image.addEventListener("load", () => {
      const pen = new OffscreenCanvas(image.width, image.height).getContext("2d");
      pen.drawImage(image, 0, 0);
      backdrops.get(name).pixels = pen.getImageData(0, 0, image.width, image.height);
    });
  }
  return backdrops.get(name).address;
}

/** The rectangle with each edge on the middle of a printed line, where there is one within reach. */
export function fitted(rect) {
  const pixels = backdrops.get(currentPage().blank)?.pixels;
  if (!pixels) return rect.map(tidy);
  const [left, right, top, bottom] = [0, 1].flatMap((axis) =>
    [0, 1].map((side) => tidy(lineNear(pixels, rect, axis, side))),
  );
  return [left, top, tidy(right - left), tidy(bottom - top)];
}

function lineNear(pixels, rect, axis, side) {
  const extent = [pixels.width, pixels.height];
  const scale = extent.map((count, index) => count / currentPage().size[index]);
  const edge = rect[axis] + side * rect[axis + 2];
  const other = 1 - axis;
  const within = (index, mm) => Math.max(0, Math.min(extent[index] - 1, Math.round(mm * scale[index])));
  const [from, to] = [CORNER_SHARE, 1 - CORNER_SHARE].map((share) =>
    within(other, rect[other] + share * rect[other + 2]),
  );
  const reach = Math.min(REACH_MM, rect[axis + 2] / 3);
  const start = within(axis, edge - reach);

  const darkness = [];
  for (let across = start; across <= within(axis, edge + reach); across++) {
    let sum = 0;
    for (let along = from; along <= to; along++) {
      sum += 255 - pixels.data[4 * (axis ? across * pixels.width + along : along * pixels.width + across) + 1];
    }
    darkness.push(sum / 255 / (to - from + 1));
  }
  const darkest = Math.max(...darkness);
  if (darkest - Math.min(...darkness) < LINE_DARKNESS) return edge;
  let [first, last] = [darkness.indexOf(darkest), darkness.indexOf(darkest)];
  while (darkness[first - 1] > darkest / 2) first--;
  while (darkness[last + 1] > darkest / 2) last++;
  // Darkness that runs on out of reach is a solid shape, whose edge is where it begins.
  const middle = last === darkness.length - 1 ? first : first === 0 ? last + 1 : (first + last + 1) / 2;
  return (start + middle) / scale[axis];
}
