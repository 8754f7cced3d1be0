// What the browser keeps between visits. Each key ends with the version of its format.

/** @type {Map<string, unknown>} Stands in where the browser keeps nothing. */
const memory = new Map();

/**
 * @template {object} T
 * @param {string} key
 * @param {T} usual
 * @returns {T}
 */
export function recall(key, usual) {
  try {
    return { ...usual, ...(memory.get(key) ?? JSON.parse(localStorage.getItem(key) ?? "{}")) };
  } catch {
    return usual;
  }
}

/**
 * @param {string} key
 * @param {object} value
 */
export function keep(key, value) {
  try {
    localStorage.setItem(key, JSON.stringify(value));
  } catch {
    memory.set(key, value);
  }
}
