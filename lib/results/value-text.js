'use strict';
// Spells a value from a heap as util.inspect would have, by building a likeness of it.
const { inspect } = require('node:util');
const { printable } = require('../text/printable.js');
const { count } = require('../text/units.js');

/**
 * See src/binding/inspect_questions.cpp. An object has its members unless it is too deep.
 * @typedef {object} Value
 * @property {string} type
 * @property {string | null} [text]
 * @property {string} [name]
 * @property {import('../types').Frame} [origin]
 * @property {number} [size]
 * @property {Value} [time]
 * @property {boolean} [hasTable]
 * @property {[key: Value | null, value: Value][]} [entries]
 * @property {number} [entryCount]
 * @property {[key: Value, value: Value][]} [fields]
 * @property {number} [fieldCount]
 */
/** @typedef {(value: Value) => string} NameOf */

const OPTIONS = { depth: Infinity, maxStringLength: 200, breakLength: 80 };
/** @type {Record<string, undefined | null | boolean>} */
const CONSTANTS = { undefined: undefined, null: null, true: true, false: false };
const BYTES_CLASS = /^(Buffer|(Shared)?ArrayBuffer|DataView|(Big)?(Ui|I|Floa)n?t\d+\w*Array)$/;

/** @param {string} text It is printed as it is. */
const literal = (text) => ({ [inspect.custom]: () => text });

/** @type {(amount: number, noun: string) => string} */
const more = (amount, noun) => `... ${count(amount)} more ${noun}${amount === 1 ? '' : 's'}`;

/** @type {(name: string, base: any) => any} */
const instanceOf = (name, base) =>
  name === base.name ? new base() : new { [name]: class extends base {} }[name]();

/** @param {string} name */
function propertyKey(name) {
  const description = /^<symbol ?(.*)>$/s.exec(name)?.[1];
  return description === undefined || description.startsWith('#')
    ? (description ?? name)
    : Symbol(description);
}

class Likeness {
  #nameOf;

  /** @param {NameOf} nameOf */
  constructor(nameOf) {
    this.#nameOf = nameOf;
  }

  /**
   * @param {Value} value
   * @returns {unknown}
   */
  of(value) {
    const { type, text, name = '' } = value;
    if (Object.hasOwn(CONSTANTS, type)) return CONSTANTS[type];
    if (type === 'string') return text ?? literal('<string>');
    if (type === 'number') return Number(text);
    if (type === 'unknown') return literal('<number>');
    if (type === 'bigint') return literal('<bigint>');
    if (type === 'symbol') return literal(`Symbol(${printable(name)})`);
    if (type === 'regexp') return literal(printable(name.startsWith('/') ? name : `/${name}/`));
    const shown = printable(this.#nameOf(value));
    if (type === 'closure')
      return literal(shown ? `[Function: ${shown}]` : '[Function (anonymous)]');
    return type === 'object' ? this.#ofObject(value, shown) : literal(`[${shown || type}]`);
  }

  /** @type {(value: Value, name: string) => unknown} */
  #ofObject(value, name) {
    const { size, time, entries, fields = [], fieldCount = 0 } = value;
    if (time?.type === 'number') return new Date(Number(time.text));
    if (size !== undefined && BYTES_CLASS.test(name))
      return literal(`<${name} of ${count(size)} bytes>`);
    if (!entries) return literal(`[${name}]`);
    const isList = name === 'Array';
    const object = value.hasTable
      ? this.#ofTable(value, name)
      : isList
        ? this.#ofList(value)
        : instanceOf(name, Object);
    const members = value.hasTable || isList ? fields : [...entries, ...fields];
    for (const [key, inner] of members)
      Object.defineProperty(object, propertyKey(key?.text ?? '…'), {
        value: this.of(inner),
        enumerable: true,
        configurable: true,
      });
    const left = (members === fields ? 0 : Number(value.entryCount)) + fieldCount - members.length;
    if (left > 0) object['…'] = literal(more(left, 'key'));
    return object;
  }

  /** @param {Value} value */
  #ofList({ entries = [], entryCount = 0, size = entryCount }) {
    // What is missing between them is a hole, or a number that the file does not have.
    const list = entries.map(([, inner]) => this.of(inner));
    return size > list.length ? [...list, literal(more(size - list.length, 'item'))] : list;
  }

  /** @type {(value: Value, name: string) => object} */
  #ofTable({ entries = [], entryCount = 0, size = entryCount }, name) {
    const isSet = entries.length > 0 ? entries[0][0] === null : name.endsWith('Set');
    const table = instanceOf(name, isSet ? Set : Map);
    for (const [key, inner] of entries)
      if (key) table.set(this.of(key), this.of(inner));
      else table.add(this.of(inner));
    if (size <= table.size) return table;
    const rest = literal(more(size - table.size, 'item'));
    if (isSet) table.add(rest);
    else table.set(rest, literal('\0'));
    return {
      [inspect.custom]: () =>
        inspect(table, OPTIONS)
          .replace(/\(\d+\)/, `(${size})`)
          .replace(' => \0', ''),
    };
  }
}

/** @type {(value: Value, nameOf: NameOf) => string} */
const valueText = (value, nameOf) =>
  inspect(new Likeness(nameOf).of(value), OPTIONS).split('\n').map(printable).join('\n');

/**
 * A primitive stays itself if JSON can hold it, and anything else becomes its text.
 * @type {(value: Value, nameOf: NameOf) => import('../types').HeapValue}
 */
function plainValue(value, nameOf) {
  const likeness = new Likeness(nameOf).of(value);
  const isPlain =
    likeness === null || /^(string|boolean)$/.test(typeof likeness) || Number.isFinite(likeness);
  return isPlain ? /** @type {any} */ (likeness) : valueText(value, nameOf);
}

module.exports = { plainValue, valueText };
