import { h } from "../dom.js";
import { form, whole } from "../parts/controls.js";
import { line, order, pin, plane } from "../parts/plane.js";
import { headline, recipe, result } from "../parts/results.js";

/** @typedef {import("../parts/plane.js").Point} Point */
/** @typedef {Recipe & { path: Point[], houses: number[], cells: Point[], metres: number }} Measured */

const FIELDS = ["first", "second"];
/** The house that was moved last. A tap moves the other. */
let moving = 1;

/** @type {View} */
export const houses = {
  name: "houses",
  label: "Houses",
  title: "Two houses on the Hilbert curve",
  questions: ["houses"],
  draw(page) {
    /** @type {Measured | undefined} */
    const answer = page.answer();
    const places = answer?.cells.map(
      ([row, column], n) => `House ${answer.houses[n]} is in row ${row}, column ${column}.`,
    );
    return [
      h("section.stage", {}, page.lastAnswer && picture(page, page.lastAnswer.path, answer)),
      h(
        "section.panel",
        {},
        result(
          page,
          "houses",
          headline(
            answer && [
              h("h2.large", {}, `${answer.metres} metres apart`),
              h("p.muted", {}, `${places?.join(" ")} Both count from 0, at the top left.`),
            ],
          ),
        ),
        form(
          page,
          whole(page, "first", "House A"),
          whole(page, "second", "House B"),
          order(page, (side) => ({ first: side * side, second: side * side })),
        ),
        h(
          "p.muted",
          {},
          "Houses stand 10 metres apart along the curve. Tap two, or drag one, for the straight line between them, to the nearest metre.",
        ),
        recipe(answer),
      ),
    ];
  },
};

/** @type {(page: Page, path: Point[], answer?: Measured) => VNode} */
function picture(page, path, answer) {
  const ends = answer?.houses.map((house) => path[house - 1]);
  /** @type {import("../parts/plane.js").Pointing} */
  const down = (key, event) => {
    const letter = /** @type {Element} */ (event.target).closest(".pin")?.textContent;
    moving = letter ? "AB".indexOf(letter) : 1 - moving;
    if (!letter) page.set({ [FIELDS[moving]]: String(key + 1) });
  };
  /** @type {import("../parts/plane.js").Pointing} */
  const move = (key, event) =>
    event.buttons === 1 && page.set({ [FIELDS[moving]]: String(key + 1) }, "drag");
  const how = {
    label: "The curve, with houses A and B and the line between them",
    first: 1,
    down,
    move,
  };
  return plane(
    path,
    how,
    ends && [line(ends, { class: "crow" }), pin(ends[0], "A"), pin(ends[1], "B")],
  );
}
