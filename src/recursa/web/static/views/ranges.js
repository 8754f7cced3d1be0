import { h } from "../dom.js";
import { form, select, text, whole } from "../parts/controls.js";
import { box, line, order, plane } from "../parts/plane.js";
import { code, headline, recipe, result } from "../parts/results.js";

/** @typedef {import("../parts/plane.js").Point} Point */
/** @typedef {[first: number, last: number, isInside: boolean]} KeyRange */
/** @typedef {Recipe & Record<"title" | "summary" | "sql", string> & { box: [Point, Point], ranges: KeyRange[] }} Covered */

/** @type {Point} The corner at which a drag began. */
let anchor = [0, 0];

/** @type {View} */
export const ranges = {
  name: "ranges",
  label: "Ranges",
  title: "The keys that cover a box",
  questions: ["ranges"],
  draw(page) {
    /** @type {Covered | undefined} */
    const answer = page.answer();
    const listed = answer?.ranges.map(([first, last, isInside]) =>
      h(
        "li",
        { class: kind(isInside) },
        first === last ? first : `${first}–${last}`,
        !isInside && " partial",
      ),
    );
    return [
      h("section.stage", {}, page.lastAnswer && pictures(page, page.lastAnswer.path, answer)),
      h(
        "section.panel",
        {},
        result(
          page,
          "ranges",
          headline(answer && [h("h2.large", {}, answer.title), h("p.muted", {}, answer.summary)]),
        ),
        form(
          page,
          text(page, "low", "Low corner, as x,y"),
          text(page, "high", "High corner"),
          order(page, (side) => ({ low: side - 1, high: side - 1 })),
          whole(page, "most", "Most ranges", { placeholder: "All" }),
          text(page, "column", "Column"),
          select(page, "dialect", "Quote it for", [
            ["", "Any engine"],
            ...page.catalogue.choices.dialects,
          ]),
        ),
        h(
          "div.result",
          { "aria-busy": page.isBusy },
          answer && [h("ul.ranges", { "aria-label": "Ranges" }, listed), code("SQL", answer.sql)],
        ),
      ),
      h("section.foot", {}, recipe(answer)),
    ];
  },
};

const kind = (/** @type {boolean} */ isInside) => (isInside ? "inside" : "partial");

/** @type {(page: Page, path: Point[], answer?: Covered) => Child} */
function pictures(page, path, answer) {
  const stretch = (/** @type {number} */ key, /** @type {"tap" | "drag"} */ how) => {
    const corner = (/** @type {typeof Math.min} */ end) =>
      path[key].map((at, axis) => end(at, anchor[axis])).join();
    page.set({ low: corner(Math.min), high: corner(Math.max) }, how);
  };
  const how = {
    label: "The curve, drawn heavier along the ranges that cover the box",
    under: answer && box(...answer.box, "chosen"),
    down: (/** @type {number} */ key) => {
      anchor = path[key];
      stretch(key, "tap");
    },
    move: (/** @type {number} */ key, /** @type {PointerEvent} */ event) =>
      event.buttons === 1 && stretch(key, "drag"),
  };
  const found = answer?.ranges ?? [];
  const stretches = found.map(([first, last, isInside]) =>
    line(path.slice(first, last + 1), { class: `travelled ${kind(isInside)}` }),
  );
  const bars = found.map(([first, last]) =>
    h("rect", { x: first, width: last - first + 1, height: 1 }),
  );
  return [
    plane(path, how, stretches),
    h(
      "svg.strip",
      { viewBox: `0 0 ${path.length} 1`, preserveAspectRatio: "none", "aria-hidden": true },
      bars,
    ),
    h(
      "p.muted",
      {},
      `Drag a box on the square. The strip has its ranges among the keys from 0 to ${path.length - 1}.`,
    ),
  ];
}
