import { h } from "../dom.js";
import { button, form, message, PLAIN_TEXT, select, toggle } from "../parts/controls.js";
import { diagram } from "../parts/diagram.js";
import { recipe, result } from "../parts/results.js";
import { exact, figures, question } from "../parts/walks.js";

const MOST_STATES = 24;
/** The text of a spreadsheet, until it has been read. */
const pasted = { text: "", error: "" };

/** @type {View} */
export const matrix = {
  name: "matrix",
  label: "Matrix",
  title: "Any Markov chain, exactly",
  questions: ["matrix"],
  draw(page) {
    /** @type {import("../parts/walks.js").Walked | undefined} */
    const answer = page.answer();
    const lines = page.fields.matrix.split("\n", MOST_STATES);
    const rows = lines.map((line) => line.split("\t", MOST_STATES + 1));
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

const joined = (/** @type {string[][]} */ rows) => rows.map((row) => row.join("\t")).join("\n");

/**
 * @param {Page} page
 * @param {string[][]} rows
 */
function editor(page, rows) {
  const input = (/** @type {number} */ row, /** @type {number} */ column) => {
    const oninput = (/** @type {{ target: HTMLInputElement }} */ { target }) => {
      rows[row][column] = target.value.replaceAll("\t", " ");
      page.set({ matrix: joined(rows) }, "typing");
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
    read(page, text);
  };
  const add = () => {
    const names = rows.map(([name]) => name);
    const name = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"].find((letter) => !names.includes(letter)) ?? "";
    page.set({
      matrix: joined([...rows.map((row) => [...row, ""]), [name, ...rows.map(() => ""), "1"]]),
    });
  };
  const remove = () => {
    const kept = (/** @type {string} */ place) => (Number(place) < rows.length - 1 ? place : "0");
    const matrix = joined(rows.slice(0, -1).map((row) => row.slice(0, rows.length)));
    page.set({ matrix, start: kept(page.fields.start), to: kept(page.fields.to) });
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
      button("Add a state", add, { disabled: rows.length >= MOST_STATES }),
      button("Remove the last", remove, { disabled: rows.length < 2 }),
    ),
    toggle(page, "normalize", "Normalize each row to 1"),
    toggle(page, "leak", "Leak: the rest is a fall"),
    pasting(page),
  );
}

/** @param {Page} page */
function pasting(page) {
  const props = {
    id: "pasted",
    rows: pasted.text ? 4 : 1,
    spellcheck: "false",
    placeholder: "From a spreadsheet, or as CSV",
    "aria-invalid": Boolean(pasted.error),
    "aria-describedby": "pasted-error",
    value: pasted.text,
    oninput: (/** @type {{ target: HTMLTextAreaElement }} */ { target }) =>
      read(page, target.value),
  };
  const error = h("p.error", { id: "pasted-error", "aria-live": "polite" }, pasted.error);
  return h(
    "div.wide.field",
    {},
    h("label", { for: "pasted" }, "Or paste a matrix"),
    h("textarea", props),
    error,
  );
}

/**
 * @param {Page} page
 * @param {string} text
 */
async function read(page, text) {
  Object.assign(pasted, { text, error: "" });
  page.redraw();
  if (!text.trim()) return;
  /** @type {Reply} */
  const reply = await page.backEnd
    .ask(page.request("paste", { text }), new AbortController().signal, () => {})
    .catch((error) => ({ error }));
  if (text !== pasted.text || page.view !== matrix) return;
  pasted.error = reply.error?.message ?? "";
  if (reply.answer) page.set({ .../** @type {Fields} */ (reply.answer), start: "0", to: "0" });
  else page.redraw();
}
