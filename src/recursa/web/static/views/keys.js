import { h } from "../dom.js";
import { form, text } from "../parts/controls.js";
import { box, clamp, line, order, pin, plane } from "../parts/plane.js";
import { headline, recipe, result } from "../parts/results.js";

/** @typedef {import("../parts/plane.js").Point} Point */

/** The key under the pointer, which a tap makes the question. Any other question ends that. */
let hovered = { key: -1, address: "" };
const pointedAt = (/** @type {Page} */ page) =>
  hovered.address === page.address ? hovered.key : undefined;

/** @type {View} */
export const keys = {
  name: "keys",
  label: "Keys",
  title: "From a key to its cell, and back",
  questions: ["keys"],
  draw(page) {
    /** @type {Recipe & { key: number } | undefined} */
    const answer = page.answer();
    /** @type {Point[] | undefined} */
    const path = page.lastAnswer?.path;
    const title = answer && `Key ${answer.key} is cell ${path?.[answer.key]}`;
    // A typed key needs no answer, so the line keeps up with the arrow keys.
    const asked = /^\d+$/.test(page.fields.at) ? Number(page.fields.at) : answer?.key;
    const most = (/** @type {number} */ side) => ({
      at: (/\d\D+\d/.test(page.fields.at) ? side : side * side) - 1,
    });
    return [
      h("section.stage", {}, path && pictures(page, path, pointedAt(page) ?? asked ?? -1)),
      h(
        "section.panel",
        {},
        result(page, "keys", headline(title && h("h2.large", {}, title))),
        form(
          page,
          h("div.wide", {}, text(page, "at", "A key, or a cell as x,y")),
          order(page, most),
        ),
        h(
          "p.muted",
          {},
          "Point at the square or at the line, and tap to stay there. Keys that are close on the line are close in the square.",
        ),
        recipe(answer),
      ),
    ];
  },
};

/** @type {(page: Page, path: Point[], key: number) => Child} */
function pictures(page, path, key) {
  const hover = (/** @type {number} */ over) => {
    if (over === pointedAt(page)) return;
    hovered = { key: over, address: page.address };
    page.redraw();
  };
  const leave = () => {
    hovered.address = "";
    page.redraw();
  };
  const pick = (/** @type {string} */ at, /** @type {"tap" | "drag"} */ how) =>
    page.set({ at }, how);
  const square = {
    label: "The curve, drawn heavier up to the key",
    under: path[key] && box(path[key], path[key], "chosen"),
    down: (/** @type {number} */ to) => pick(String(path[to]), "tap"),
    move: (/** @type {number} */ to, /** @type {PointerEvent} */ event) =>
      event.buttons ? pick(String(path[to]), "drag") : hover(to),
    leave,
  };
  const last = path.length - 1;
  const strip = {
    id: "key-line",
    type: "range",
    max: last,
    value: String(key),
    oninput: (/** @type {{ target: HTMLInputElement }} */ { target }) => pick(target.value, "drag"),
    onpointermove: (/** @type {PointerEvent} */ event) => {
      const { left, width } = /** @type {Element} */ (event.target).getBoundingClientRect();
      if (!event.buttons) hover(clamp(Math.round(((event.clientX - left) / width) * last), last));
    },
    // The thumb follows the pointer, so a click on it changes nothing by itself.
    onpointerdown: () => pointedAt(page) === undefined || pick(String(key), "tap"),
    onpointerleave: leave,
  };
  return [
    plane(
      path,
      square,
      path[key] && [line(path.slice(0, key + 1), { class: "travelled" }), pin(path[key])],
    ),
    h(
      "div.field",
      {},
      h(
        "label",
        { for: "key-line" },
        `The line of keys, from 0 to ${last}`,
        h("b", { "aria-hidden": true }, path[key] && `${key} ↔ ${path[key]}`),
      ),
      h("input", strip),
    ),
  ];
}
