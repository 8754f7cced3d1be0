// The states of a chain on a circle, with an arrow for each move. They can be dragged.

import { h } from "../dom.js";

/** @typedef {[x: number, y: number]} Point */

const MOST_LABELS = 36;
/** @type {Map<string, Point>} Where states were dragged to, by their place among so many. */
const dragged = new Map();

/**
 * @param {string[][]} rows Each state's name, and its entries as they were typed.
 * @param {import("./walks.js").Cell[]} cells
 * @param {() => void} redraw
 */
export function diagram(rows, cells, redraw) {
  const radius = Math.min(17, 36 / Math.sqrt(rows.length));
  const bottom = rows.length === 3 ? 78 : 112;
  const places = rows.map(
    (_, n) =>
      dragged.get(`${n}/${rows.length}`) ??
      polar([0, 0], rows.length > 1 ? 92 - 2 * radius : 0, 2 * Math.PI * (n / rows.length - 0.25)),
  );
  const moves = rows.flatMap(([, ...entries], from) =>
    entries.flatMap((entry, to) =>
      /[1-9]/.test(entry.split("/")[0]) && places[to] ? [{ from, to, entry }] : [],
    ),
  );
  const arrows = moves.map(({ from, to, entry }) => {
    const { d, middle } =
      from === to ? loop(places[from], radius) : arc(places[from], places[to], radius);
    const label =
      moves.length <= MOST_LABELS &&
      h("text", { x: middle[0], y: middle[1], "font-size": radius * 0.4 }, brief(entry.trim()));
    return h("g.move", {}, h("path", { d, "marker-end": "url(#head)" }), label);
  });
  const states = rows.map(([name], n) => {
    const cell = cells.find((each) => each.name === name.trim());
    const onpointerdown = (/** @type {PointerEvent} */ event) =>
      /** @type {Element} */ (event.currentTarget).setPointerCapture(event.pointerId);
    const onpointermove = (/** @type {PointerEvent} */ event) => {
      if (event.buttons !== 1) return;
      const toPicture = /** @type {SVGElement} */ (event.currentTarget).ownerSVGElement
        ?.getScreenCTM()
        ?.inverse();
      const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(toPicture);
      if (Math.abs(x) < 100 && y > -100 && y < bottom - 12)
        dragged.set(`${n}/${rows.length}`, [x, y]);
      redraw();
    };
    const shown = brief(name);
    return h(
      "g.state",
      {
        transform: `translate(${places[n]})`,
        style: `--shade: ${cell?.shade ?? 0}`,
        onpointerdown,
        onpointermove,
      },
      h("circle", { r: radius }),
      h(
        "text",
        {
          y: cell ? -radius / 5 : 0,
          "font-size": radius * Math.min(0.48, 2.8 / (shown.length || 1)),
        },
        shown,
      ),
      h("text.value", { y: radius / 2.4, "font-size": radius * 0.38 }, cell?.short),
    );
  });
  const head = h(
    "marker",
    {
      id: "head",
      viewBox: "0 0 6 6",
      refX: 5,
      refY: 3,
      markerWidth: 7,
      markerHeight: 7,
      orient: "auto",
    },
    h("path", { d: "M0 0.6 6 3 0 5.4z" }),
  );
  const label = `A diagram of the matrix: ${rows.length} states and ${moves.length} moves`;
  return h(
    "svg.diagram",
    {
      class: rows.length > 5 && "crowded",
      viewBox: `-112 -112 224 ${112 + bottom}`,
      role: "img",
      "aria-label": label,
    },
    head,
    h("g", {}, arrows),
    h("g", {}, states),
  );
}

const brief = (/** @type {string} */ text) => (text.length > 10 ? `${text.slice(0, 9)}…` : text);

/** @type {(from: Point, length: number, angle: number) => Point} */
const polar = ([x, y], length, angle) => [
  x + length * Math.cos(angle),
  y + length * Math.sin(angle),
];

/**
 * Bent to one side, to leave room for the way back.
 * @type {(from: Point, to: Point, radius: number) => { d: string, middle: Point }}
 */
function arc(from, to, radius) {
  const [dx, dy] = [to[0] - from[0], to[1] - from[1]];
  const [angle, length] = [Math.atan2(dy, dx), Math.hypot(dx, dy)];
  const ends = [polar(from, radius, angle - 0.3), polar(to, radius + 1, angle + Math.PI + 0.3)];
  const bend = polar(from, length / 2 / Math.cos(0.3), angle - 0.3);
  // Short of the middle, where arrows that cross would put their labels on one another.
  const along = (/** @type {number} */ axis) =>
    0.34 * ends[0][axis] + 0.49 * bend[axis] + 0.17 * ends[1][axis];
  return { d: `M${ends[0]} Q${bend} ${ends[1]}`, middle: [along(0), along(1)] };
}

/**
 * Away from the centre.
 * @type {(at: Point, radius: number) => { d: string, middle: Point }}
 */
function loop(at, radius) {
  const angle = at[0] || at[1] ? Math.atan2(at[1], at[0]) : -Math.PI / 2;
  const point = (/** @type {number} */ length, /** @type {number} */ turn) =>
    polar(at, length * radius, angle + turn);
  return {
    d: `M${point(1, -0.4)} C${point(2.8, -0.5)} ${point(2.8, 0.5)} ${point(1.05, 0.4)}`,
    middle: point(2.1, 0),
  };
}
