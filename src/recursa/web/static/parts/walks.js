// The questions and figures that boards and matrices share.

import { h } from "../dom.js";
import { segments, slider } from "./controls.js";
import { headline, quantity } from "./results.js";

/** @typedef {{ name: string, whole: string, decimal: string }} Figure */
/** @typedef {Figure & { short: string, shade: number }} Cell */
/** @typedef {Recipe & { figures: Figure[], cells: Cell[], legend: string, note: string }} Walked */

/** @type {import("./controls.js").Options} */
const QUESTIONS = [
  ["position", "Position"],
  ["survival", "Survival"],
  ["lifetime", "Lifetime"],
  ["hitting", "Hitting"],
  ["stationary", "Long run"],
];
const LONGEST_STACKED = 28;

/** @param {Page} page */
export function question(page) {
  return [
    segments("Question", QUESTIONS, page.fields.question, (chosen) =>
      page.set({ question: chosen }),
    ),
    ["position", "survival"].includes(page.fields.question) &&
      h(
        "div.wide.moves",
        {},
        slider(page, "moves", "Moves", { min: 0, max: page.catalogue.choices.most.moves }),
      ),
  ];
}

/** @param {Walked | undefined} answer */
export function figures(answer) {
  const each = answer?.figures.map((figure) =>
    h("div.figure", {}, h("h2", {}, figure.name), exact(figure)),
  );
  return headline(each, answer?.note && h("p.muted", {}, answer.note));
}

/**
 * A long fraction comes after its decimal, in small type.
 * @param {Figure} figure
 */
export function exact({ whole, decimal }) {
  const rounded = decimal && h("span.decimal", {}, ` ${decimal}`);
  if (whole.length <= LONGEST_STACKED || !decimal)
    return h("p.exact", {}, quantity(whole), rounded);
  const digits = h("span.digits", { tabindex: 0, "aria-live": "off" }, whole.replace("/", " / "));
  return h("p.exact.long", {}, rounded, digits);
}
