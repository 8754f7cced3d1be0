// A table that is one stop of Tab. The arrow keys move within it, and Enter or Space clicks.

import { h } from "../dom.js";

/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/**
 * @param {VNode["props"]} props
 * @param {VNode[][]} rows One of their cells has a `tabindex` of 0, and the other `td`s -1.
 */
export function grid(props, rows) {
  const body = rows.map((cells) => h("tr", {}, cells));
  return h("table", { role: "grid", onkeydown, ...props }, h("tbody", {}, body));
}

/** @param {KeyboardEvent} event */
function onkeydown(event) {
  const cell = /** @type {HTMLTableCellElement} */ (event.target);
  if (event.altKey || event.metaKey) return;
  if (event.key === "Enter" || event.key === " ") cell.click();
  else if (event.key in ARROWS) {
    const [down, right] = ARROWS[event.key];
    const row = /** @type {HTMLTableRowElement} */ (cell.parentElement);
    cell.closest("table")?.rows[row.rowIndex + down]?.cells[cell.cellIndex + right]?.focus();
  } else return;
  event.preventDefault();
}
