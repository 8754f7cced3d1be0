// A grid of cells with a path through them. Points are (x, y) with y upwards.

import { h } from "../dom.js";
import { slider } from "./controls.js";

/** @typedef {[x: number, y: number]} Point */
/** @typedef {(key: number, event: PointerEvent) => void} Pointing */

const TINTS = 24;
const MOST_NUMBERED = 130;

/**
 * @param {Point[]} path
 * @param {object} how
 * @param {string} how.label What a screen reader says of it.
 * @param {number} [how.first] The number of the first cell.
 * @param {Pointing} [how.down]
 * @param {Pointing} [how.move]
 * @param {() => void} [how.leave]
 * @param {Child} [how.under] Drawn below the path.
 * @param {Child[]} marks Drawn above it.
 */
export function plane(path, { label, first = 0, down, move, leave, under }, ...marks) {
  const [width, height] = [0, 1].map((axis) => Math.max(...path.map((point) => point[axis])) + 1);
  const pointing =
    (/** @type {Pointing | undefined} */ then) => (/** @type {PointerEvent} */ event) => {
      if (event.button > 0) return;
      const picture = /** @type {SVGSVGElement} */ (event.currentTarget);
      if (then && event.type === "pointerdown") picture.setPointerCapture(event.pointerId);
      const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(
        picture.getScreenCTM()?.inverse(),
      );
      const [x, y] = [clamp(Math.round(at.x), width - 1), clamp(Math.round(-at.y), height - 1)];
      then?.(
        path.findIndex((point) => point[0] === x && point[1] === y),
        event,
      );
    };
  const side = Math.max(width, height);
  const props = {
    role: "img",
    "aria-label": label,
    class: down && "handled",
    viewBox: `-0.5 ${0.5 - height} ${width} ${height}`,
    // Marks keep their size on the screen, however many cells there are.
    style: `--unit: ${side / 100}px; --line: ${Math.min(0.3, side / 130)}px`,
    onpointerdown: pointing(down),
    onpointermove: pointing(move),
    onpointerleave: leave,
  };
  const numbers = path.length <= MOST_NUMBERED && side <= 16 ? path : [];
  return h(
    "svg.plane",
    props,
    box([0, 0], [width - 1, height - 1], "ground"),
    h("g", {}, under),
    h("g.curve", {}, tinted(path)),
    h("g", {}, marks),
    h(
      "g.numbers",
      {},
      numbers.map(([x, y], key) => h("text", { x: x + 0.25, y: 0.27 - y }, key + first)),
    ),
  );
}

/**
 * In stretches whose colour moves on, so that the eye can follow it.
 * @param {Point[]} path
 */
function tinted(path) {
  const length = Math.ceil(path.length / TINTS);
  return Array.from({ length: Math.ceil(path.length / length) }, (_, n) =>
    line(path.slice(n * length, (n + 1) * length + 1), {
      style: `--along: ${(n * length) / path.length}`,
    }),
  );
}

/** @type {(points: Point[], props?: VNode["props"]) => VNode} */
export function line(points, props = {}) {
  // The first point comes twice, so that a single one shows as a dot.
  return h("polyline", {
    points: [points[0], ...points].map(([x, y]) => `${x},${-y}`).join(" "),
    ...props,
  });
}

/** @type {(low: Point, high: Point, kind: string) => VNode} */
export function box([left, bottom], [right, top], kind) {
  return h("rect", {
    class: kind,
    x: left - 0.5,
    y: -top - 0.5,
    width: right - left + 1,
    height: top - bottom + 1,
  });
}

/** @type {(point: Point, letter?: string) => VNode} */
export function pin([x, y], letter = "") {
  return h("g.pin", { transform: `translate(${x} ${-y})` }, h("circle"), h("text", {}, letter));
}

/**
 * The order, with the fields whose numbers must stay on a smaller curve.
 * @param {Page} page
 * @param {(side: number) => Record<string, number>} most The greatest number in each such field.
 */
export function order(page, most) {
  const also = (/** @type {string} */ bits) => {
    const bounds = Object.entries(most(2 ** Number(bits)));
    return Object.fromEntries(
      bounds.map(([name, top]) => [
        name,
        page.fields[name].replace(/\d+/g, (n) => String(clamp(Number(n), top))),
      ]),
    );
  };
  return h(
    "div.wide",
    {},
    slider(page, "order", "Order", { min: 1, max: page.catalogue.choices.most.order, also }),
  );
}

/** @type {(number: number, most: number) => number} */
export const clamp = (number, most) => Math.max(0, Math.min(number, most));
