// Pieces of an answer that several views show.

import { h } from "../dom.js";
import { button } from "./controls.js";

/**
 * An answer, which fades while a newer one is on its way.
 * @type {(page: Page, question: string, ...children: Child[]) => VNode}
 */
export function result(page, question, ...children) {
  return h(
    "div.result",
    { id: `${question}-result`, "aria-busy": page.channel(question).isBusy },
    children,
  );
}

/**
 * What a screen reader says when the answer changes.
 * @param {Child[]} children
 */
export function headline(...children) {
  return h("div.headline", { "aria-live": "polite", "aria-atomic": true }, children);
}

/**
 * A number, stacked if it is a fraction.
 * @param {string} text
 */
export function quantity(text) {
  const [, sign, top, bottom] = /^(−?)(\d+)\/(\d+)$/.exec(text) ?? [];
  if (!top) return h("span.quantity", {}, text);
  const parts = [h("span", {}, top), h("span.unseen", {}, "/"), h("span", {}, bottom)];
  return h("span.quantity", {}, sign, h("span.fraction", {}, parts));
}

/**
 * @param {string} label
 * @param {string} text
 */
export function code(label, text) {
  // Each is a box, so that no line breaks at the hyphen of a flag.
  const words = text
    .split(/(--[\w-]+)/)
    .map((word, place) => (place % 2 ? h("span", {}, word) : word));
  const copy = () => navigator.clipboard.writeText(text);
  return h(
    "div.code",
    {},
    h("span", {}, label),
    navigator.clipboard && button("Copy", copy, { class: "quiet", "aria-label": `Copy: ${label}` }),
    h("pre", {}, words),
  );
}

/** @param {Recipe | undefined} answer */
export function recipe(answer) {
  return h(
    "div.recipe",
    {},
    answer && [code("Command", answer.command), code("Python", answer.python)],
  );
}
