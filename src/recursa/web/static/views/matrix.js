import { h } from "../dom.js";
import { button, form, message, PLAIN_TEXT, select, textArea, toggle } from "../parts/controls.js";
import { diagram } from "../parts/diagram.js";
import { recipe, result } from "../parts/results.js";
import { exact, figures, question } from "../parts/walks.js";

/** @type {View} */
export const matrix = {
  name: "matrix",
  label: "Matrix",
  title: "Any Markov chain, exactly",
  questions: ["matrix", "paste"],
  settled(page) {
    const read = page.answer("paste");
    if (read?.matrix) page.set({ matrix: read.matrix, text: "", start: "0", to: "0" }, "amend");
  },
  draw(page) {
    /** @type {import("../parts/walks.js").Walked | undefined} */
    const answer = page.answer();
    const most = page.catalogue.choices.most.states;
    const lines = page.fields.matrix.split("\n", most);
    const rows = lines.map((line) => line.split("\t", most + 1));
    /** @type {import("../parts/controls.js").Options} */
    const states = rows.map(([name], place) => [String(place), name]);
    const numbers = answer?.cells.map((cell) =>
      h("div", {}, h("dt", {}, cell.name), h("dd", {}, exact(cell))),
    );
    // Without a leak nothing falls, and saying so would only distract.
    const isDull = !page.fields.leak && ["position", "stationary"].includes(page.fields.question);
    return [
      h("section.panel", {}, editor(page, rows)),
      h(
        "section.answering",
        {},
        diagram(rows, answer?.cells ?? [], page.redraw),
        form(
          page,
          question(page),
          select(page, "start", "Start at", states),
          page.fields.question === "hitting" && select(page, "to", "Land on", states),
        ),
        result(
          page,
          "matrix",
          figures(answer && isDull ? { ...answer, figures: [] } : answer),
          h(
            "div",
            { "aria-live": "polite" },
            answer && [h("h2", {}, answer.legend), h("dl.states", {}, numbers)],
          ),
        ),
      ),
      h("section.aside", {}, recipe(answer)),
    ];
  },
};

/**
 * @param {Page} page
 * @param {string[][]} rows
 */
function editor(page, rows) {
  // An edit also drops a paste that is not yet read, which would replace it.
  const edit = (/** @type {string[][]} */ changed, /** @type {Fields} */ more = {}) => ({
    matrix: changed.map((row) => row.join("\t")).join("\n"),
    text: "",
    ...more,
  });
  const input = (/** @type {number} */ row, /** @type {number} */ column) => {
    const oninput = (/** @type {{ target: HTMLInputElement }} */ { target }) => {
      // Cells that are pasted from one row spread along this one.
      const entries = target.value.split("\t", rows.length + 1 - column);
      entries.forEach((entry, n) => {
        rows[row][column + n] = entry;
      });
      page.set(edit(rows), "typing");
    };
    const label = column
      ? `From ${rows[row][0]} to ${rows[column - 1][0]}`
      : `Name of state ${row + 1}`;
    const value = rows[row][column] ?? "";
    return h("input", {
      ...PLAIN_TEXT,
      "aria-label": label,
      "aria-describedby": "matrix-error",
      placeholder: column && "0",
      value,
      oninput,
    });
  };
  const head = h(
    "tr",
    {},
    h("th", { scope: "col" }, "From ↓ to →"),
    rows.map(([name]) => h("th", { scope: "col" }, name)),
  );
  const body = rows.map((_, row) =>
    h(
      "tr",
      {},
      h("td", {}, input(row, 0)),
      rows.map((_, to) => h("td", {}, input(row, to + 1))),
    ),
  );
  const onpaste = (/** @type {ClipboardEvent} */ event) => {
    const text = event.clipboardData?.getData("text") ?? "";
    if (!text.trim().includes("\n")) return;
    event.preventDefault();
    page.set({ text });
  };
  const add = () => {
    const names = rows.map(([name]) => name);
    const name = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"].find((letter) => !names.includes(letter)) ?? "";
    page.set(edit([...rows.map((row) => [...row, ""]), [name, ...rows.map(() => ""), "1"]]));
  };
  const remove = () => {
    const kept = (/** @type {string} */ place) => (Number(place) < rows.length - 1 ? place : "0");
    const fewer = rows.slice(0, -1).map((row) => row.slice(0, rows.length));
    page.set(edit(fewer, { start: kept(page.fields.start), to: kept(page.fields.to) }));
  };
  const box = {
    rows: page.fields.text ? 4 : 1,
    placeholder: "From a spreadsheet, or as CSV",
    onpaste,
  };
  return form(
    page,
    h(
      "div.wide",
      {},
      h(
        "div.scrolling",
        {},
        h(
          "table.matrix",
          { "aria-label": "Chances of each move", onpaste },
          h("thead", {}, head),
          h("tbody", {}, body),
        ),
      ),
      message(page, "matrix"),
    ),
    h(
      "div.wide.actions",
      {},
      button("Add a state", add, {
        "aria-disabled": rows.length >= page.catalogue.choices.most.states,
      }),
      button("Remove the last", remove, { "aria-disabled": rows.length < 2 }),
    ),
    toggle(page, "normalize", "Normalize each row to 1"),
    toggle(page, "leak", "Leak: the rest is a fall"),
    h("div.wide", {}, textArea(page, "text", "Or paste a matrix", box)),
  );
}
