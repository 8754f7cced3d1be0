import { h } from "../dom.js";
import { form, segments, select, slider } from "../parts/controls.js";
import { grid } from "../parts/grid.js";
import { recipe, result } from "../parts/results.js";
import { exact, figures, question } from "../parts/walks.js";

/** @typedef {import("../parts/walks.js").Walked} Walked */

/** @type {Record<string, string>} */
const SIGNS = { holes: "", traps: "✕", goals: "★" };
const MARKS = Object.keys(SIGNS);
/** @type {Record<string, string>} */
const PIECES = { knight: "♞", king: "♚", rook: "♜", bishop: "♝", queen: "♛" };
/** @type {import("../parts/controls.js").Options} */
const TOOLS = [
  ["start", "Start"],
  ["holes", "Hole"],
  ["traps", "✕ Trap"],
  ["goals", "★ Goal"],
  ["read", "Read"],
];
/** @type {import("../parts/controls.js").Options} */
const EDGES = [
  ["fall", "Falls off"],
  ["stay", "Stays put"],
  ["legal", "Never tries"],
  ["wrap", "Wraps around"],
  ["bounce", "Bounces back"],
];

let tool = "start";
/** The cell whose number is spelt out. */
let watched = "";
/** @type {{ last: string, erases: boolean, hasMoved?: boolean } | undefined} */
let stroke;
// After the click that may follow, which must know that it ends a stroke.
addEventListener("pointerup", () =>
  setTimeout(() => {
    stroke = undefined;
  }),
);

/** @type {View} */
export const board = {
  name: "board",
  label: "Board",
  title: "Where a random walk ends up",
  questions: ["board"],
  relevant: onBoard,
  draw(page) {
    /** @type {Walked | undefined} */
    const answer = page.answer();
    const cell = answer?.cells.find(({ name }) => name === watched);
    const reading = cell
      ? [h("h2", {}, `Cell ${cell.name}`), exact(cell)]
      : h("p.muted", {}, "Point at a cell, or use Read, for its exact number.");
    const pick = (/** @type {string} */ chosen) => {
      tool = chosen;
      page.redraw();
    };
    return [
      h(
        "section.stage",
        {},
        segments("Tap or drag to place", TOOLS, tool, pick),
        result(page, "board", cells(page, answer), h("p.muted.legend", {}, answer?.legend)),
      ),
      h(
        "section.panel",
        {},
        form(page, question(page)),
        h(
          "div.result.readings",
          { "aria-busy": page.isBusy },
          figures(answer),
          h("div.figure.reading", { "aria-live": "polite" }, reading),
        ),
        settings(page),
      ),
      h("section.foot", {}, recipe(answer)),
    ];
  },
};

/** @type {(fields: Fields, mark: string) => string[]} */
const marked = (fields, mark) => fields[mark].split(" ").filter(Boolean);

/**
 * The names of the cells, top row first.
 * @param {Page} page
 */
function names(page, { rows, columns } = page.fields) {
  const upTo = (/** @type {string} */ count) =>
    page.catalogue.choices.files.slice(0, Math.max(Number(count), 0));
  return upTo(rows)
    .map((_, place) => upTo(columns).map((file) => file + (place + 1)))
    .reverse();
}

/**
 * The fields, without what a smaller board has cut off. That comes back when it grows again.
 * @param {Page} page
 * @returns {Fields}
 */
function onBoard(page) {
  const { fields } = page;
  const shown = names(page).flat();
  const all = names(page, { rows: "Infinity", columns: "Infinity" }).flat();
  const isCut = (/** @type {string} */ name) => all.includes(name) && !shown.includes(name);
  const moved = isCut(fields.start) ? "a1" : "";
  return {
    ...fields,
    start: moved || fields.start,
    ...sifted(fields, (name) => !isCut(name) && name !== moved),
  };
}

/**
 * Every mark, on only those cells that pass a test.
 * @type {(fields: Fields, stays: (name: string) => boolean) => Fields}
 */
const sifted = (fields, stays) =>
  Object.fromEntries(MARKS.map((mark) => [mark, marked(fields, mark).filter(stays).join(" ")]));

/** @type {(page: Page, name: string, erases: boolean, how: "tap" | "drag") => void} */
function paint(page, name, erases, how) {
  const { fields } = page;
  const shown = onBoard(page);
  const isMarked = MARKS.some((mark) => marked(shown, mark).includes(name));
  watched = name;
  if (!MARKS.includes(tool) || name === shown.start) {
    const isMoved = tool === "start" && !isMarked && name !== shown.start;
    return isMoved ? page.set({ start: name }, how) : page.redraw();
  }
  if (erases && !marked(fields, tool).includes(name)) return page.redraw();
  const changes = sifted(fields, (other) => other !== name);
  if (!erases) changes[tool] = `${changes[tool]} ${name}`.trim();
  page.set(changes, how);
}

/**
 * The cells on a straight line, since a quick pointer skips some.
 * @type {(from: string, to: string) => string[]}
 */
function between(from, to) {
  const [a, b] = [from, to].map((name) => [name.charCodeAt(0), Number(name.slice(1))]);
  const steps = Math.max(Math.abs(b[0] - a[0]), Math.abs(b[1] - a[1]), 1);
  return Array.from({ length: steps + 1 }, (_, n) => {
    const [file, rank] = a.map((start, axis) =>
      Math.round(start + ((b[axis] - start) * n) / steps),
    );
    return String.fromCharCode(file) + rank;
  });
}

/**
 * @param {Page} page
 * @param {Walked | undefined} answer
 */
function cells(page, answer) {
  const fields = onBoard(page);
  const rows = names(page);
  const numbers = new Map(answer?.cells.map((cell) => [cell.name, cell]));
  const marks = new Map(MARKS.flatMap((mark) => marked(fields, mark).map((name) => [name, mark])));
  const stop = [watched, fields.start, "a1"].find((name) => rows.flat().includes(name));
  const watch = (/** @type {string} */ name) => {
    watched = name;
    page.redraw();
  };

  const cell = (/** @type {string} */ name) => {
    const mark = marks.get(name);
    const number = mark === "holes" || mark === "traps" ? undefined : numbers.get(name);
    const sign = name === fields.start ? (PIECES[fields.piece] ?? "●") : mark && SIGNS[mark];
    const words = [name, name === fields.start && "start", mark?.slice(0, -1), number?.short];
    const props = {
      class: name === fields.start ? "start" : mark,
      style: `--shade: ${number?.shade ?? 0}`,
      tabindex: name === stop ? 0 : -1,
      "aria-label": words.filter(Boolean).join(", "),
      "aria-selected": name === watched,
      onfocus: () => watch(name),
      onclick: () => stroke?.hasMoved || paint(page, name, mark === tool, "tap"),
      onpointerdown: (/** @type {PointerEvent} */ event) => {
        // A finger would otherwise stay with the cell that it touched first.
        /** @type {Element} */ (event.target).releasePointerCapture(event.pointerId);
        stroke = { last: name, erases: mark === tool };
      },
      onpointerenter: (/** @type {PointerEvent} */ event) => {
        if (!stroke || event.buttons !== 1) return watch(name);
        for (const each of between(stroke.last, name)) paint(page, each, stroke.erases, "drag");
        stroke = { ...stroke, last: name, hasMoved: true };
      },
    };
    return h(
      "td",
      props,
      h("span.piece", {}, sign),
      h("span.number", {}, number?.short !== "0" && number?.short),
    );
  };

  const body = rows.map((row) => [h("th", { scope: "row" }, row[0]?.slice(1)), ...row.map(cell)]);
  const files = (rows[0] ?? []).map((name) => h("th", { scope: "col" }, name[0]));
  const style = `--columns: ${files.length}; --side: ${Math.max(rows.length, files.length, 5)}`;
  const props = {
    class: "board",
    style,
    "aria-label": "Board",
    "data-paints": MARKS.includes(tool),
  };
  return grid(props, [...body, [h("td.corner"), ...files]]);
}

/** @param {Page} page */
function settings(page) {
  const { fields } = page;
  const { pieces, files } = page.catalogue.choices;
  const size = { min: 1, max: files.length };
  return form(
    page,
    select(page, "piece", "Piece", Object.keys(pieces)),
    pieces[fields.piece]
      ? h("p.muted", {}, "It slides, and stops at an edge or a hole.")
      : select(page, "edge", "At an edge or a hole it", EDGES),
    slider(page, "rows", "Rows", size),
    slider(page, "columns", "Columns", size),
  );
}
