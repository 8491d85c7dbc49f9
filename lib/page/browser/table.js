'use strict';
// A table that sorts, follows the search field, and opens rows to their details or their children.
const { count } = require('../../text/units.js');
const { h, percent } = require('./dom.js');
const {
  describeMatches,
  isSearching,
  matchesSearch,
  onSearch,
  reportMatches,
} = require('./search.js');

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => string | number} value What it sorts by. Texts are searched. Numbers
 *   sort by their size, so that a great fall is beside a great rise.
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
  /** @type {Row[]} Those that the chosen range leaves out. A search still counts them. */
  #outOfRange = [];
  /** @type {Set<unknown>} */
  #open = new Set();
  /** @type {Set<unknown>} Rows that the current search opened, and the reader closed. */
  #closed = new Set();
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
    onSearch(() => {
      this.#closed.clear();
      this.#draw();
    });
  }

  /**
   * @param {Row[]} rows
   * @param {(row: Row) => boolean} isInRange
   */
  show(rows, isInRange = () => true) {
    this.#rows = rows.filter(isInRange);
    this.#outOfRange = rows.filter((row) => !isInRange(row));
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

  /**
   * @param {Row[]} rows
   * @returns {number} With the matches among their descendants.
   */
  #countMatches = (rows) =>
    rows.reduce(
      (sum, row) =>
        sum + Number(this.#isMatch(row)) + this.#countMatches(this.#options.children?.(row) ?? []),
      0,
    );

  /** @param {Row[]} rows */
  #sorted(rows) {
    const { value } = this.#columns[this.#order.column];
    return [...rows].sort((a, b) => {
      const [x, y] = [value(a), value(b)];
      return (
        this.#order.sign *
        (typeof x === 'string' ? x.localeCompare(String(y)) : Math.abs(x) - Math.abs(Number(y)))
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
    // A row that only leads to a match starts open, and any other starts closed.
    const toggled = isMatch ? this.#open : this.#closed;
    const isOpen = canOpen && toggled.has(key(row)) === isMatch;
    const toggle = () => {
      if (!canOpen) return;
      if (!toggled.delete(key(row))) toggled.add(key(row));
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
        onclick: () => !String(getSelection()) && toggle(),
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

  #drawStatus() {
    const [inside, outside] = [this.#rows, this.#outOfRange].map((rows) =>
      isSearching() ? this.#countMatches(rows) : 0,
    );
    reportMatches(this, { found: inside + outside, outside });
    if (!isSearching()) return this.#rows.length === 0 ? h('p.quiet', null, 'Nothing.') : '';
    const hint = outside > 0 && `, ${count(outside)} outside the chosen range`;
    return h('p.quiet', null, describeMatches(inside + outside), hint, '.');
  }

  #draw() {
    const focusable = () =>
      /** @type {HTMLElement[]} */ ([
        ...this.element.querySelectorAll('th button, tr.item, .more'),
      ]);
    const focused = focusable().indexOf(/** @type {HTMLElement} */ (document.activeElement));
    const rows = this.#sorted(this.#rows.filter(this.#leadsToMatch));
    // A tree's top rows can have no bytes of their own.
    const all = [...rows];
    for (const row of all) for (const child of this.#options.children?.(row) ?? []) all.push(child);
    const largest = this.#columns.map(({ value }) =>
      all.reduce((most, row) => Math.max(most, Math.abs(Number(value(row)))), 0),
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
      this.#drawStatus(),
    );
    focusable()[focused]?.focus({ preventScroll: true });
  }
}

module.exports = { Table };
