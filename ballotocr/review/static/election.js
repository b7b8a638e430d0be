// The election's layouts, and the words of the page in the chosen language.

import { call } from "../shared/page.js";

const asked = new URLSearchParams(location.search).get("language") ?? "";
export const election = await call(`api/election?language=${encodeURIComponent(asked)}`);

/** An English sentence in the page's language, with each `{name}` filled in. */
export function t(english, values = {}) {
  return (election.translations[english] ?? english).replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

/** Responses are the layout's own text; only the customary ones are translated. */
export function responseName(response) {
  return Object.hasOwn(election.responses, response) ? election.responses[response] : response;
}

/** The printed side that a sheet was read or entered as. */
export function sideOf(sheet) {
  return election.sides.find((side) => side.layout === sheet.side?.[0] && side.page === sheet.side[1]);
}

export function contestOf(side, id) {
  return side.contests.find((contest) => contest.id === id);
}

export function cellName(cell) {
  return cell.column ? `${cell.option} · ${responseName(cell.column)}` : cell.option;
}

/** The two ready-made reasons are stored in English, so that they add up whatever language each person uses. */
export function rejectionName(reason) {
  return ["Scanned again", "Not a ballot"].includes(reason) ? t(reason) : reason;
}
