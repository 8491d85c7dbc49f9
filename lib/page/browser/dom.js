/// <reference lib="dom" />
/// <reference lib="dom.iterable" />
'use strict';
// Builds elements. Text only ever becomes a text node, so nothing from a heap is read as markup.

/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | (Leaf | Leaf[])[]} Child */

const SVG_TAGS = new Set(['svg', 'line', 'polyline', 'polygon', 'circle', 'text', 'title']);

/**
 * @param {string} selector A tag, with any classes: `td.number`.
 * @param {Record<string, any> | null} [attributes] Those that start with `on` are listeners.
 * @param {Child[]} children
 * @returns {HTMLElement}
 */
function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split('.');
  const element = /** @type {HTMLElement} */ (
    SVG_TAGS.has(tag)
      ? document.createElementNS('http://www.w3.org/2000/svg', tag)
      : document.createElement(tag)
  );
  if (classes.length > 0) element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith('on')) element.addEventListener(name.slice(2), value);
    else if (value !== undefined) element.setAttribute(name, value);
  }
  for (const child of children.flat(3))
    if (child || child === 0) element.append(typeof child === 'number' ? String(child) : child);
  return element;
}

/** @type {(title: string, ...children: Child[]) => HTMLElement} */
const section = (title, ...children) =>
  h('section', { 'aria-label': title }, h('h2', null, title), ...children);

/** @type {(part: number, whole: number) => string} */
const percent = (part, whole) => `${(100 * part) / (whole || 1)}%`;

module.exports = { h, section, percent };
