// The page's language. The English text is the key; `{name}` stands for a part that varies.

import { CHINESE } from "./zh.js";

export const language = (new URLSearchParams(location.search).get("language") ?? navigator.language).startsWith("zh")
  ? "zh"
  : "en";

export function t(english, values = {}) {
  return ((language === "zh" && CHINESE[english]) || english).replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

export const SHAPES = {
  tick: ["✓", t("Tick")],
  circle: ["○", t("Circle")],
  cross: ["✕", t("Cross")],
  filled: ["●", t("Filled")],
  bar: ["≡", t("Any bar")],
  slash: ["/", t("Slash")],
  backslash: ["\\", t("Backslash")],
  dash: ["—", t("Dash")],
};
export const READINGS = { ...SHAPES, other: ["?", t("Unknown shape")], blank: ["", t("Blank")] };
