import { h } from "../dom.js";
import { button, folded, form, select, text } from "../parts/controls.js";
import { grid } from "../parts/grid.js";
import { headline, quantity, recipe, result } from "../parts/results.js";
import { games, rules } from "../parts/rules.js";

/** @typedef {{ value: string, sign: string | null, operands: Tree[] }} Tree */
/** @typedef {{ text: string, math: VNode, steps: string[], tree: Tree }} Solution */
/** @typedef {Recipe & { title: string, summary: string, solutions: Solution[], more?: string }} Solved */
/** @typedef {Recipe & Record<"summary" | "span" | "earlier" | "later", string> & { targets: [string, string][] }} Reached */

const COLUMNS = 10;
/** The text of the solution that is worked out. */
let chosen = "";

/** @type {View} */
export const solve = {
  name: "solve",
  label: "Solve",
  title: "Make a target from numbers",
  questions: ["solve", "reach"],
  relevant: ({ fields }, question) =>
    question === "reach" && fields.targets ? { ...fields, target: "" } : fields,
  draw: (page) => [
    h("section.asking", {}, puzzle(page)),
    h("section.answering", {}, solutions(page, page.answer("solve"))),
    h("section.aside", {}, targets(page, page.answer("reach"))),
  ],
};

/** @param {Page} page */
function puzzle(page) {
  const { examples } = page.catalogue.choices;
  const example = (/** @type {string} */ game) => {
    const typed = page.fields.puzzle.trim();
    if (typed && !examples.some(([, numbers]) => numbers === typed)) return { game };
    const [, numbers, target] = examples.find(([name]) => name === game) ?? [];
    return { ...page.defaults, game, puzzle: numbers ?? "", target: target ?? "" };
  };
  // A target after "=" takes the place of the other.
  const also = (/** @type {string} */ typed) => ({
    target: /[=＝]/.test(typed) ? "" : page.fields.target,
    targets: "",
  });
  const help = "Type numbers to use in any order, or put ? in each gap to keep their order.";
  return form(
    page,
    h(
      "div.wide",
      {},
      text(page, "puzzle", "Numbers", { also, class: "large" }),
      h("p.muted", {}, help),
    ),
    text(page, "target", "Target", { also: () => ({ ...withoutTarget(page), targets: "" }) }),
    select(page, "game", "Game", games(examples.map(([name]) => name)), { also: example }),
    folded(page, "Rules", page.catalogue.choices.rules, rules(page)),
  );
}

/** @param {Page} page */
function withoutTarget(page) {
  return { puzzle: page.fields.puzzle.replace(/\s*[=＝].*/s, "") };
}

/**
 * @param {Page} page
 * @param {Solved | undefined} answer
 */
function solutions(page, answer) {
  const listed = answer?.solutions ?? [];
  const shown = listed.find((solution) => solution.text === chosen) ?? listed[0];
  const item = (/** @type {Solution} */ solution) => {
    const onclick = () => {
      chosen = solution.text;
      page.redraw();
    };
    const props = { type: "button", "aria-expanded": solution === shown, onclick };
    // A button flattens mathematics for a screen reader, which would lose the fractions.
    const both = [
      h("span.unseen", {}, solution.text),
      h("span", { "aria-hidden": true }, solution.math),
    ];
    return h("li", {}, h("button.solution", props, both), solution === shown && worked(solution));
  };
  const more = answer?.more;
  return result(
    page,
    "solve",
    headline(answer && [h("h2.large", {}, answer.title), h("p.muted", {}, answer.summary)]),
    h("ol.solutions", {}, listed.map(item)),
    more && button("Show more", () => page.set({ most: more })),
    recipe(answer),
  );
}

/** @param {Solution} solution */
function worked({ steps, tree }) {
  return h(
    "div.worked",
    {},
    h(
      "ol.steps",
      { "aria-label": "Steps" },
      steps.map((step) => h("li", {}, step)),
    ),
    h(
      "div.scrolling",
      { tabindex: 0, role: "group", "aria-label": "Tree" },
      h("ul.tree", {}, branch(tree)),
    ),
  );
}

/**
 * @param {Tree} tree
 * @returns {VNode}
 */
function branch({ value, sign, operands }) {
  const node = h("span.node", { class: sign ? null : "given" }, quantity(value));
  return h("li", {}, node, sign && [h("span.sign", {}, sign), h("ul", {}, operands.map(branch))]);
}

/**
 * @param {Page} page
 * @param {Reached | undefined} answer
 */
function targets(page, answer) {
  const all = answer?.targets ?? [];
  const target = page.fields.target.trim() || page.fields.puzzle.split("=")[1]?.trim();
  const stop = all.find(([number]) => number === target) ?? all[0];
  const cells = all.map((each) => {
    const [number, status] = each;
    const props = {
      class: status.replace(" ", "-"),
      tabindex: each === stop ? 0 : -1,
      "aria-label": `${number}, ${status}`,
      "aria-selected": number === target,
      onclick: () =>
        page.set({ ...withoutTarget(page), target: number, targets: answer?.span ?? "" }),
    };
    return h("td", props, number);
  });
  const rows = cells.flatMap((_, place) =>
    place % COLUMNS ? [] : [cells.slice(place, place + COLUMNS)],
  );
  const turn = (/** @type {string} */ sign, /** @type {"earlier" | "later"} */ way) =>
    button(sign, () => answer && page.set({ targets: answer[way] }), {
      "aria-label": `Show ${way} targets`,
    });
  return [
    h("h2", {}, "What else these numbers make"),
    h(
      "div.pager",
      {},
      text(page, "targets", "Targets", { placeholder: answer?.span }),
      turn("←", "earlier"),
      turn("→", "later"),
    ),
    result(
      page,
      "reach",
      answer && [
        h(
          "div.scrolling",
          {},
          grid({ class: "targets", "aria-label": "Targets that are made" }, rows),
        ),
      ],
      headline(h("p.muted", {}, answer?.summary)),
      recipe(answer),
    ),
  ];
}
