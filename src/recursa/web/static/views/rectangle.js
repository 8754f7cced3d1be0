import { h } from "../dom.js";
import { form, slider } from "../parts/controls.js";
import { pin, plane } from "../parts/plane.js";
import { headline, recipe, result } from "../parts/results.js";

/** @type {View} */
export const rectangle = {
  name: "rectangle",
  label: "Rectangle",
  title: "A path through any rectangle",
  questions: ["rectangle"],
  draw(page) {
    /** @type {Recipe & { title: string, path: import("../parts/plane.js").Point[] } | undefined} */
    const answer = page.answer();
    const side = { min: 1, max: page.catalogue.choices.most.side };
    const [start, end] = answer ? [answer.path[0], answer.path[answer.path.length - 1]] : [];
    const summary = `The path runs from S at ${start} to E at ${end}, and every step is to an adjacent cell.`;
    const picture =
      answer &&
      start &&
      end &&
      plane(answer.path, { label: summary }, pin(start, "S"), pin(end, "E"));
    return [
      h("section.stage.square", {}, picture),
      h(
        "section.panel",
        {},
        result(
          page,
          "rectangle",
          headline(answer && [h("h2.large", {}, answer.title), h("p.muted", {}, summary)]),
        ),
        form(
          page,
          h("div.wide", {}, slider(page, "width", "Width", side)),
          h("div.wide", {}, slider(page, "height", "Height", side)),
        ),
        recipe(answer),
      ),
    ];
  },
};
