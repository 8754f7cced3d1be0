// Controls that are bound to a field, each with its label and the place for its message.

import { h } from "../dom.js";

/** @typedef {(string | [value: string, label: string])[]} Options */
/** @typedef {{ target: HTMLInputElement }} Change */
/** @typedef {{ also?: (text: string) => Fields, [attribute: string]: unknown }} Extras */

/**
 * With `aria-disabled` it does nothing, but unlike a `disabled` one it keeps the focus.
 * @param {string} label
 * @param {() => void} onclick
 * @param {VNode["props"]} props
 */
export function button(label, onclick, props = {}) {
  return h(
    "button",
    { type: "button", onclick: props["aria-disabled"] ? null : onclick, ...props },
    label,
  );
}

/**
 * @param {Page} page
 * @param {Child[]} children
 */
export function form(page, ...children) {
  const onkeydown = (/** @type {KeyboardEvent} */ event) => {
    if (event.key === "Enter" && event.target instanceof HTMLInputElement) page.ask();
  };
  return h("div.form", { onkeydown }, children);
}

/**
 * @param {Page} page
 * @param {string} name
 */
export function message(page, name) {
  return h("p.error", { id: `${name}-error`, "aria-live": "polite" }, page.error(name));
}

/**
 * @param {Page} page
 * @param {string} name
 * @param {"tap" | "drag" | "typing"} how
 * @param {Extras} extras `also` gives the other fields that change with this one.
 */
function bound(page, name, how, { also, ...props }) {
  return {
    ...props,
    id: `${name}-field`,
    "aria-invalid": Boolean(page.error(name)),
    "aria-describedby": `${name}-error`,
    value: page.fields[name],
    oninput: (/** @type {Change} */ { target }) =>
      page.set({ [name]: target.value, ...also?.(target.value) }, how),
  };
}

/**
 * @param {Page} page
 * @param {string} name
 * @param {Child} label
 * @param {VNode} control
 */
function labelled(page, name, label, control) {
  return h(
    "div.field",
    {},
    h("label", { for: control.props.id }, label),
    control,
    message(page, name),
  );
}

export const PLAIN_TEXT = {
  type: "text",
  autocomplete: "off",
  autocapitalize: "off",
  spellcheck: "false",
};

/** @type {(page: Page, name: string, label: string, extras?: Extras) => VNode} */
export function text(page, name, label, extras = {}) {
  return labelled(
    page,
    name,
    label,
    h("input", bound(page, name, "typing", { ...PLAIN_TEXT, ...extras })),
  );
}

/** @type {(page: Page, name: string, label: string, extras?: Extras) => VNode} */
export function whole(page, name, label, extras = {}) {
  return text(page, name, label, { inputmode: "numeric", ...extras });
}

/** @type {(page: Page, name: string, label: string, extras: Extras) => VNode} */
export function textArea(page, name, label, extras) {
  const props = bound(page, name, "typing", { spellcheck: "false", ...extras });
  return labelled(page, name, label, h("textarea", props));
}

/** @type {(page: Page, name: string, label: string, extras: Extras) => VNode} */
export function slider(page, name, label, extras) {
  const shown = h("b", { "aria-hidden": true }, page.fields[name]);
  return labelled(
    page,
    name,
    [label, shown],
    h("input", bound(page, name, "drag", { type: "range", ...extras })),
  );
}

/** @type {(page: Page, name: string, label: string, options: Options, extras?: Extras) => VNode} */
export function select(page, name, label, options, extras = {}) {
  const listed = pairs(options).map(([value, words]) => h("option", { value }, words));
  return labelled(page, name, label, h("select", bound(page, name, "tap", extras), listed));
}

/** @type {(label: string, checked: boolean, change: (checked: boolean) => void) => VNode} */
export function checkbox(label, checked, change) {
  const onchange = (/** @type {Change} */ { target }) => change(target.checked);
  return h("label.check", {}, h("input", { type: "checkbox", checked, onchange }), label);
}

/** @type {(page: Page, name: string, label: string) => VNode} */
export function toggle(page, name, label) {
  return checkbox(label, page.fields[name] === "yes", (isOn) =>
    page.set({ [name]: isOn ? "yes" : "" }),
  );
}

/**
 * Radio buttons, in a row.
 * @type {(label: string, options: Options, chosen: string, choose: (value: string) => void) => VNode}
 */
export function segments(label, options, chosen, choose) {
  const each = pairs(options).map(([value, words]) => {
    const props = {
      type: "radio",
      name: label,
      checked: value === chosen,
      onchange: () => choose(value),
    };
    return h("label", {}, h("input", props), words);
  });
  return h("fieldset.segments", {}, h("legend", {}, label), h("div", {}, each));
}

/**
 * Fields that are folded away until one of them is used.
 * @type {(page: Page, label: string, names: string[], ...children: Child[]) => VNode}
 */
export function folded(page, label, names, ...children) {
  const isUsed = names.some((name) => page.fields[name]);
  // Clearing a field must not fold it away under the user's hands.
  const isOpen = isUsed || document.querySelector("details")?.open;
  return h("details", { open: isOpen }, h("summary", {}, label), h("div.form", {}, children));
}

/** @param {Options} options */
function pairs(options) {
  return options.map((option) => (typeof option === "string" ? [option, option] : option));
}
