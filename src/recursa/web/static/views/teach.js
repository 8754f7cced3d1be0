import { h } from "../dom.js";
import { button, folded, form, select, text, toggle, whole } from "../parts/controls.js";
import { headline, recipe, result } from "../parts/results.js";
import { games, levels, rules } from "../parts/rules.js";

/** The library's own worksheet, with its styles kept apart from the page's. */
class WorkSheet extends HTMLElement {
  static observedAttributes = ["html"];
  #root = this.attachShadow({ mode: "open" });

  attributeChangedCallback() {
    // The library escapes the title, and the page's policy would run no script in any case.
    const sheet = new DOMParser().parseFromString(this.getAttribute("html") ?? "", "text/html");
    this.#root.replaceChildren(...sheet.querySelectorAll("style"), sheet.body);
  }
}
customElements.define("work-sheet", WorkSheet);

/** @type {import("../parts/controls.js").Options} */
const NEEDS = [
  ["", "Anything"],
  ["-", "Subtraction"],
  ["*", "Multiplication"],
  ["/", "Division"],
  ["fraction", "Fractions"],
  ["brackets", "Brackets"],
];

/** @type {View} */
export const teach = {
  name: "teach",
  label: "Teach",
  title: "Print a worksheet and its key",
  questions: ["teach"],
  draw(page) {
    /** @type {Recipe & { summary: string, html: string } | undefined} */
    const answer = page.answer();
    const paper =
      answer &&
      h(
        "div.paper",
        { tabindex: 0, role: "group", "aria-label": "Worksheet" },
        h("work-sheet", { html: answer.html }),
      );
    return [
      h("section.asking", {}, settings(page), headline(h("p.muted", {}, answer?.summary))),
      h("section.answering.printed", {}, result(page, "teach", paper)),
      h("section.aside", {}, recipe(answer)),
    ];
  },
};

/** @param {Page} page */
function settings(page) {
  const canPrint = page.answer() && !page.isBusy;
  // Levels are bands of a game's usual puzzles, which other numbers or needs seldom fit.
  const also = () => ({ level: "" });
  return form(
    page,
    h("div.wide", {}, text(page, "title", "Title")),
    select(page, "game", "Game", games(page.catalogue.choices.games)),
    select(page, "level", "Level", [["", "Any"], ...levels(page)]),
    whole(page, "count", "Puzzles"),
    select(page, "needs", "Practice in", NEEDS, { also }),
    h("div.wide", {}, toggle(page, "impossible", "Make one in five impossible")),
    folded(
      page,
      "Numbers and rules",
      ["numbers", "size", "targets", ...page.catalogue.choices.rules],
      text(page, "numbers", "Numbers", { placeholder: "1..10, 25", also }),
      whole(page, "size", "Numbers in a puzzle", { also }),
      text(page, "targets", "Targets", { placeholder: "10..30", also }),
      whole(page, "seed", "Sheet number"),
      rules(page),
    ),
    h(
      "div.wide.actions",
      {},
      button("Print", () => print(), { class: "main", "aria-disabled": !canPrint }),
      button("Another sheet", () =>
        page.set({ seed: String((Number(page.fields.seed) || 0) + 1) }),
      ),
    ),
  );
}
