// The games and rules of number puzzles, in the words of a form.

import { select, text } from "./controls.js";

/** @type {Record<string, string>} */
const GAMES = {
  "": "Any puzzle",
  24: "The 24 game",
  make10: "Make 10",
  countdown: "Countdown",
  krypto: "Krypto",
  komachi: "Komachi",
  "four-fours": "Four fours",
  year: "The year game",
  "compte-est-bon": "Le compte est bon",
  "nyt-digits": "Digits",
};

/** @type {[string, string]} */
const USUAL = ["", "As usual"];
/** @type {import("./controls.js").Options} */
const ALLOWED = [USUAL, ["yes", "Allowed"], ["no", "Not allowed"]];

/** @type {(names: string[]) => import("./controls.js").Options} */
export const games = (names) => names.map((name) => [name, GAMES[name] ?? name]);

/** @type {(page: Page) => import("./controls.js").Options} */
export const levels = (page) =>
  page.catalogue.choices.levels.map((name) => [name, name[0].toUpperCase() + name.slice(1)]);

/** @param {Page} page */
export function rules(page) {
  return [
    select(page, "order", "Order", [USUAL, ["any", "Any"], ["fixed", "Fixed"]]),
    select(page, "use", "Use", [USUAL, ["all", "All numbers"], ["some", "Some"]]),
    text(page, "ops", "Signs", { placeholder: "+ - * / ^" }),
    text(page, "unary", "Unary signs", { placeholder: "neg,sqrt,fact" }),
    select(page, "values", "Values on the way", [
      USUAL,
      "rational",
      "integer",
      "nonnegative",
      "positive",
    ]),
    select(page, "brackets", "Brackets", ALLOWED),
    select(page, "concat", "Joining digits", ALLOWED),
    select(page, "decimals", "Decimal points", ALLOWED),
  ];
}
