// Views describe what they show, and `render` changes the document to match. Elements stay where
// they can, so focus and a drag survive. Text is only ever put into text nodes and attributes.

const NAMESPACES = new Map([
  ["svg", "http://www.w3.org/2000/svg"],
  ["math", "http://www.w3.org/1998/Math/MathML"],
]);

/** @type {WeakMap<Element, VNode["props"]>} */
const drawn = new WeakMap();

/**
 * @param {string} selector A tag, and any classes after dots.
 * @param {VNode["props"]} props Attributes, and handlers such as `onclick`.
 * @param {Child[]} children
 * @returns {VNode}
 */
export function h(selector, props = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const names = [...classes, props.class].filter(Boolean).join(" ");
  return { tag, props: { ...props, class: names || null }, children: children.flatMap(flatten) };
}

/**
 * What is absent becomes empty text, so that its siblings keep their places.
 * @param {Child} child
 * @returns {VNode["children"]}
 */
function flatten(child) {
  if (Array.isArray(child)) return child.flatMap(flatten);
  if (typeof child === "number") return [String(child)];
  return [child || ""];
}

/**
 * `render`, after which the focus of a control that has gone rests on what held that control.
 * @param {Child} content
 */
export function renderPage(content) {
  const holders = [...document.querySelectorAll(":focus-within")].reverse();
  render(document.body, content);
  const holder = holders.find((element) => element.isConnected);
  if (holder === holders[0] || !(holder instanceof HTMLElement)) return;
  if (holder.tabIndex < 0) holder.tabIndex = -1;
  holder.focus({ preventScroll: true });
}

/**
 * @param {Element} parent
 * @param {Child} content
 */
function render(parent, content) {
  const nodes = flatten(content);
  const old = [...parent.childNodes];
  for (const extra of old.slice(nodes.length)) extra.remove();
  nodes.forEach((node, place) => {
    const made = update(old[place], node, parent.namespaceURI);
    if (!old[place]) parent.append(made);
    else if (made !== old[place]) old[place].replaceWith(made);
  });
}

/**
 * @param {Node | undefined} old
 * @param {VNode | string} node
 * @param {string | null} namespace
 */
function update(old, node, namespace) {
  if (typeof node === "string")
    return old instanceof Text && old.data === node ? old : new Text(node);
  const fits =
    old instanceof Element && old.localName === node.tag && drawn.get(old)?.id === node.props.id;
  const element = fits
    ? old
    : document.createElementNS(NAMESPACES.get(node.tag) ?? namespace, node.tag);
  render(element, node.children);
  const before = drawn.get(element) ?? {};
  for (const name of Object.keys({ ...before, ...node.props })) {
    const value = node.props[name];
    if (name.startsWith("on") || name === "value" || name === "checked") {
      if (Reflect.get(element, name) !== value) Reflect.set(element, name, value ?? null);
    } else if (value !== before[name]) {
      const isAbsent = value == null || (value === false && !name.startsWith("aria-"));
      if (isAbsent) element.removeAttribute(name);
      else element.setAttribute(name, String(value));
    }
  }
  drawn.set(element, node.props);
  return element;
}
