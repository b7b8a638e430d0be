// The forms for how a contest is marked and counted.

import { element } from "../shared/page.js";
import { field, folding, input, listOf, menu, put, side, text, tick } from "./fields.js";
import { SHAPES, t } from "./words.js";

const SHARES = { more_than: t("More than"), at_least: t("At least") };
const BASES = {
  valid: t("valid ballots"),
  "valid-marked": t("valid ballots that are not blank"),
  cast: t("ballots cast"),
  eligible: t("eligible voters"),
  listed: t("these responses"),
};

export function markingForm(contest) {
  // An election may leave its marks to the defaults.
  const marks = contest.marks ?? (contest.target === "oval" ? ["filled"] : ["tick", "cross"]);
  const byShape = !Array.isArray(marks);
  const approves = contest.approves ?? "for";
  const responses = new Map(byShape ? Object.entries(marks) : marks.map((shape) => [shape, approves]));
  const store = (asMap) => (contest.marks = asMap ? Object.fromEntries(responses) : [...responses.keys()]);

  const roles = {
    "": t("Goes to review"),
    counts: t("Counts"),
    contest: t("Voids the contest"),
    side: t("Voids the side"),
  };
  const rows = Object.entries(SHAPES).map(([shape, [sign, name]]) => {
    const setRole = (role) => {
      if (role === "counts") responses.set(shape, approves);
      else responses.delete(shape);
      store(byShape);
      put((contest.voids ??= {}), shape, role === "counts" ? "" : role);
    };
    const setResponse = (response) => store(responses.set(shape, response));
    return [
      element("span", {}, `${sign} ${name}`),
      menu(responses.has(shape) ? "counts" : (contest.voids?.[shape] ?? ""), roles, setRole, { "aria-label": name }),
      byShape && responses.has(shape)
        ? input(responses.get(shape), setResponse, { "aria-label": t("Response of {name}", { name }) })
        : element("span"),
    ];
  });
  return folding(
    t("Marks"),
    tick(t("The shape gives the response"), byShape, store),
    element("div", { class: "shapes" }, rows),
    side(
      text(t("Approving response"), contest, "approves", { placeholder: "for" }),
      text(t("Response when unmarked"), contest, "unmarked", { placeholder: "none" }),
    ),
  );
}

export function countingForm(contest) {
  const { threshold } = contest;
  const base = Array.isArray(threshold?.of) ? "listed" : threshold?.of;
  const setBase = (value) => (threshold.of = value === "listed" ? ["for", "against"] : value);
  return folding(
    t("Counting rules"),
    shareFields(t("Threshold"), contest, "threshold", { of: "valid" }),
    threshold &&
      side(
        field(t("Share of"), menu(base, BASES, setBase)),
        base === "listed" &&
          field(
            t("Responses"),
            input(threshold.of.join(", "), (value) => (threshold.of = listOf(value))),
          ),
      ),
    side(
      text(t("Fewest approvals"), contest, "minimum", { placeholder: 0 }),
      text(t("Eligible voters"), contest, "eligible"),
    ),
    quorumFields(contest),
  );
}

/** A quorum is a number of ballots, or a share of the eligible voters. */
export function quorumFields(owner) {
  return shareFields(t("Quorum"), owner, "quorum", {}, { number: t("A number of ballots") });
}

function shareFields(label, owner, key, extra, otherKinds = {}) {
  const rule = owner[key];
  const isShare = typeof rule === "object";
  const kind = isShare ? ("at_least" in rule ? "at_least" : "more_than") : rule === undefined ? "" : "number";
  const setKind = (value) => {
    const { more_than, at_least, ...rest } = isShare ? rule : extra;
    put(owner, key, value in SHARES ? { [value]: more_than ?? at_least ?? "1/2", ...rest } : value && 1);
  };
  return side(
    field(label, menu(kind, { "": t("None"), ...SHARES, ...otherKinds }, setKind)),
    isShare
      ? field(
          t("Fraction"),
          input(rule[kind], (value) => (rule[kind] = value)),
        )
      : kind
        ? text(t("Ballots"), owner, key)
        : null,
  );
}
