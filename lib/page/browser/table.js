'use strict';
// A table that sorts, follows the search field, and opens rows to their details or their children.
const { count } = require('../../text/units.js');
const { h, matchesSearch, percent, search } = require('./dom.js');

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => string | number} value What it sorts by. Texts are searched.
 * @property {(value: any, row: Row) => import('./dom.js').Child} [show]
 * @property {boolean} [hasMeter]
 */

const PAGE_ROWS = 15;

/** @template Row */
class Table {
  element = h('div.table');
  #columns;
  #options;
  /** @type {Row[]} */
  #rows = [];
  /** @type {Set<unknown>} */
  #open = new Set();
  #shown = PAGE_ROWS;
  #order;

  /**
   * @param {Column<Row>[]} columns The first names the row.
   * @param {{ sortBy?: number, details?: (row: Row) => Node, children?: (row: Row) => Row[], key?: (row: Row) => unknown }} options
   */
  constructor(columns, options = {}) {
    this.#columns = columns;
    this.#options = options;
    this.#order = { column: options.sortBy ?? 1, sign: -1 };
    search.addEventListener('input', () => this.#draw());
  }

  /** @param {Row[]} rows */
  show(rows) {
    this.#rows = rows;
    this.#draw();
    return this.element;
  }

  /**
   * @param {Row} row
   * @returns {boolean}
   */
  #isMatch(row) {
    return this.#columns.some(
      ({ value }) => typeof value(row) === 'string' && matchesSearch(String(value(row))),
    );
  }

  /**
   * @param {Row} row
   * @returns {boolean}
   */
  #leadsToMatch = (row) =>
    this.#isMatch(row) || Boolean(this.#options.children?.(row).some(this.#leadsToMatch));

  /** @param {Row[]} rows */
  #sorted(rows) {
    const { value } = this.#columns[this.#order.column];
    return [...rows].sort((a, b) => {
      const [x, y] = [value(a), value(b)];
      return (
        this.#order.sign * (typeof x === 'string' ? x.localeCompare(String(y)) : x - Number(y))
      );
    });
  }

  /**
   * @param {Row} row
   * @param {number} depth
   * @param {number[]} largest By column.
   * @param {boolean} isUnderMatch
   * @returns {HTMLElement[]}
   */
  #drawRow(row, depth, largest, isUnderMatch) {
    const { details, children, key = (same) => same } = this.#options;
    const isMatch = isUnderMatch || this.#isMatch(row);
    const below = (children?.(row) ?? []).filter((child) => isMatch || this.#leadsToMatch(child));
    const canOpen = Boolean(details) || below.length > 0;
    const isOpen = canOpen && (this.#open.has(key(row)) || !isMatch);
    const toggle = () => {
      if (!this.#open.delete(key(row))) this.#open.add(key(row));
      this.#draw();
    };
    /** @param {KeyboardEvent} event */
    const onkeydown = (event) => {
      const rows = [...this.element.querySelectorAll('tr.item')];
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (step) /** @type {HTMLElement | undefined} */ (rows[rows.indexOf(line) + step])?.focus();
      else if (['Enter', ' ', isOpen ? 'ArrowLeft' : 'ArrowRight'].includes(event.key)) toggle();
      else return;
      event.preventDefault();
    };
    const cells = this.#columns.map(({ value, show = (same) => same, hasMeter }, at) => {
      const own = value(row);
      const meter =
        hasMeter &&
        h(Number(own) < 0 ? 'span.meter.less' : 'span.meter', {
          style: `width:${percent(Math.abs(Number(own)), largest[at])}`,
        });
      return h(
        typeof own === 'number' ? 'td.number' : 'td',
        at === 0 ? { style: `--depth:${Math.min(depth, 24)}` } : null,
        show(own, row),
        meter,
      );
    });
    const line = h(
      'tr.item',
      {
        tabindex: -1,
        'aria-expanded': canOpen ? isOpen : undefined,
        onkeydown,
        onclick: () => canOpen && !String(getSelection()) && toggle(),
      },
      cells,
    );
    if (!isOpen) return [line];
    if (details)
      return [line, h('tr.details', null, h('td', { colspan: cells.length }, details(row)))];
    return [
      line,
      ...this.#sorted(below).flatMap((child) => this.#drawRow(child, depth + 1, largest, isMatch)),
    ];
  }

  /** @param {Row[]} rows */
  #drawHead(rows) {
    return this.#columns.map(({ title, value }, column) => {
      const isNumber = rows.length > 0 && typeof value(rows[0]) === 'number';
      const isSorted = this.#order.column === column;
      const onclick = () => {
        this.#order = { column, sign: isSorted ? -this.#order.sign : isNumber ? -1 : 1 };
        this.#draw();
      };
      const direction = this.#order.sign > 0 ? 'ascending' : 'descending';
      return h(
        isNumber ? 'th.number' : 'th',
        { 'aria-sort': isSorted ? direction : undefined },
        h('button', { onclick }, title),
      );
    });
  }

  #draw() {
    const focusable = () =>
      /** @type {HTMLElement[]} */ ([
        ...this.element.querySelectorAll('th button, tr.item, .more'),
      ]);
    const focused = focusable().indexOf(/** @type {HTMLElement} */ (document.activeElement));
    const rows = this.#sorted(this.#rows.filter(this.#leadsToMatch));
    const largest = this.#columns.map(({ value }) =>
      rows.reduce((most, row) => Math.max(most, Math.abs(Number(value(row)))), 0),
    );
    const body = rows.slice(0, this.#shown).flatMap((row) => this.#drawRow(row, 0, largest, false));
    body[0]?.setAttribute('tabindex', '0');
    const showMore = () => {
      this.#shown *= 4;
      this.#draw();
    };
    this.element.replaceChildren(
      h(
        'table',
        { role: 'treegrid' },
        h('thead', null, h('tr', null, this.#drawHead(this.#rows))),
        h('tbody', null, body),
      ),
      rows.length > this.#shown
        ? h('button.more', { onclick: showMore }, `Show more of ${count(rows.length)}`)
        : '',
      rows.length === 0
        ? h('p.quiet', null, search.value ? 'Nothing matches the search.' : 'Nothing.')
        : '',
    );
    focusable()[focused]?.focus({ preventScroll: true });
  }
}

module.exports = { Table };
