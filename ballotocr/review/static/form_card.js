// The one question about a form: its learnt template, with the layout's cells and names drawn on it.

import { element, fill } from "../shared/page.js";
import { closeUp, wholePage } from "./areas.js";
import { card, heading } from "./cards.js";
import { cellName, sideOf, t } from "./election.js";
import { picture } from "./pictures.js";
import { choice } from "./sheet_cards.js";

export function formCard(question, sheets, answer) {
  const { form } = question;
  const side = sideOf(form);
  const page = wholePage(side);
  const view = (template, fit, drawn) => ({ id: `${template}/${fit}/${drawn}`, file: t("The form"), located: true });
  const fits = Array.from({ length: form.fits }, (_, fit) =>
    picture(view(form.template, fit, "names"), page, {
      caption: form.fits > 1 ? t("Way {number} of {all}", { number: fit + 1, all: form.fits }) : t("These sheets"),
    }),
  );
  const rivals = form.rivals.map((rival) => picture(view(rival, 0, "names"), page, { caption: t("Other sheets") }));

  const printed = new Set(form.printed);
  const tiles = form.printlike.map((index) => {
    const cell = side.cells[index];
    const toggle = ({ currentTarget }) =>
      currentTarget.setAttribute("aria-pressed", !printed.delete(index) && printed.add(index).has(index));
    const figure = picture(view(form.template, 0, "plain"), page, { part: closeUp(cell.rect) });
    const attributes = { type: "button", title: cellName(cell), "aria-pressed": String(printed.has(index)) };
    return { figure, node: element("button", { ...attributes, onclick: toggle }, figure) };
  });

  let fit = 0;
  function rule(words, ruling) {
    const rereads = !ruling.foreign && (fit > 0 || String(ruling.printed) !== String(form.printed));
    const summary = rereads ? `${words}. ${t("Run scan again to read these sheets.")}` : words;
    answer([{ type: "formruling", sheet: question.twin, template: form.template, fit, ...ruling }], summary);
  }
  const offer = (key, words, effect, ruling) => choice(key, words, effect, () => rule(words, ruling()));

  const picks = element("div", { class: "picks" });
  const cells = element("div", { class: "printlike" });
  function offerChoices() {
    const asksOfPrint = tiles.length > 0 && fit === 0;
    fits.forEach((figure, place) => (figure.hidden = place !== fit));
    fill(cells, asksOfPrint && tiles.map((tile) => tile.node));
    const nextFit = () => {
      fit = (fit + 1) % form.fits;
      offerChoices();
    };
    fill(
      picks,
      asksOfPrint
        ? [
            offer("1", t("All of these are print"), t("Only what voters add is counted"), () => ({
              printed: form.printlike,
            })),
            offer("2", t("None of these is print"), t("They are read as votes"), () => ({ printed: [] })),
            offer("3", t("The chosen ones are print"), t("Press each one that is"), () => ({
              printed: form.printlike.filter((index) => printed.has(index)),
            })),
          ]
        : offer("1", t("The cells and names are right"), t("The sheets are counted"), () => ({ printed: [] })),
      form.fits > 1 && choice("f", t("Show another way"), t("Nothing is decided yet"), nextFit),
      offer("x", t("Not this ballot"), t("No sheet of this print is counted"), () => ({ foreign: true })),
    );
  }

  offerChoices();
  const title = t("Sheets that wait for this: {number}", { number: form.waiting });
  const node = card(sheets[question.sheet], [...fits, ...rivals], null, [
    heading({ decisive: question.decisive }, t("The form"), title),
    form.doubts.map((doubt) => element("p", { class: "notice" }, doubt)),
    cells,
    picks,
  ]);
  node.classList.add("side-by-side", "of-tall");
  return node;
}
