// @ts-check
// Builds elements. A string always becomes a text node, never markup.

/** @typedef {Node | string | false | undefined} Child An absent child is left out. */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {...(Child | Child[])} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

/**
 * Lets a long name wrap after its underscores, not in the middle of a word.
 * @param {string} name
 */
function breakable(name) {
  return name.split(/(?<=_)/).flatMap((word) => [word, element('wbr', {})]).slice(0, -1);
}

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {number} count
 * @param {string} noun
 */
function counted(count, noun) {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}
