'use strict';
// Checks what callers pass, so that native code can trust it and a typo is never silently ignored.
const { fileURLToPath } = require('node:url');
const { inspect } = require('node:util');
const { codedError } = require('./errors.js');

/**
 * @template T
 * @typedef {{ expected: string, accepts: (value: unknown) => boolean, fallback: T }} Rule
 */

/**
 * @template T
 * @param {string} expected
 * @param {(value: any) => boolean} accepts
 * @returns {Rule<T | undefined>}
 */
const rule = (expected, accepts) => ({ expected, accepts, fallback: undefined });

/**
 * @template T
 * @param {Rule<T | undefined>} base
 * @param {T} fallback
 * @returns {Rule<T>}
 */
const withDefault = (base, fallback) => ({ ...base, fallback });

/**
 * @param {number} min
 * @param {number} max
 */
const describeRange = (min, max) =>
  max >= Number.MAX_SAFE_INTEGER ? `of at least ${min}` : `from ${min} to ${max}`;

const is = {
  /** @type {Rule<boolean | undefined>} */
  boolean: rule('true or false', (value) => typeof value === 'boolean'),
  /** @type {Rule<string | undefined>} */
  string: rule('a string', (value) => typeof value === 'string'),
  /** @type {Rule<((...args: any[]) => any) | undefined>} */
  function: rule('a function', (value) => typeof value === 'function'),
  /** @type {Rule<AbortSignal | undefined>} */
  signal: rule(
    'an AbortSignal',
    (value) => typeof value?.addEventListener === 'function' && 'aborted' in value,
  ),
  /** @type {Rule<string | RegExp | undefined>} */
  pattern: rule(
    'a string or a RegExp',
    (value) => typeof value === 'string' || typeof value?.exec === 'function',
  ),
  /** @type {Rule<number | undefined>} */
  limit: rule(
    'a whole number of at least 0, or Infinity',
    (value) => value === Infinity || (Number.isSafeInteger(value) && value >= 0),
  ),
  /** @type {Rule<string | URL | undefined>} */
  path: rule('a path or a file: URL', (value) =>
    typeof value === 'string' ? value !== '' && !value.includes('\0') : value?.protocol === 'file:',
  ),
  /**
   * @param {number} min
   * @returns {Rule<number | undefined>}
   */
  integer: (min, max = Number.MAX_SAFE_INTEGER) =>
    rule(
      `a whole number ${describeRange(min, max)}`,
      (value) => Number.isInteger(value) && value >= min && value <= max,
    ),
  /**
   * @param {number} min
   * @returns {Rule<number | undefined>}
   */
  number: (min, max = Infinity) =>
    rule(
      `a number ${describeRange(min, max)}`,
      (value) => typeof value === 'number' && value >= min && value <= max,
    ),
  /**
   * @template const T
   * @param {readonly T[]} choices
   * @returns {Rule<T | undefined>}
   */
  oneOf: (choices) =>
    rule(`one of ${choices.map((choice) => inspect(choice)).join(', ')}`, (value) =>
      choices.includes(value),
    ),
  /**
   * @template A, B
   * @param {Rule<A>} first
   * @param {Rule<B>} second
   * @returns {Rule<A | B | undefined>}
   */
  either: (first, second) =>
    rule(
      `${first.expected}, or ${second.expected}`,
      (value) => first.accepts(value) || second.accepts(value),
    ),
  /**
   * @template T
   * @param {Rule<T | undefined>} item
   * @returns {Rule<T[] | undefined>}
   */
  listOf: (item) =>
    rule(
      `an array, each entry ${item.expected}`,
      (value) => Array.isArray(value) && value.every(item.accepts),
    ),
};

/**
 * @template T
 * @param {string} caller
 * @param {string} name
 * @param {unknown} value
 * @param {Rule<T | undefined>} wanted
 * @returns {T}
 */
function checkArgument(caller, name, value, wanted) {
  if (wanted.accepts(value)) return /** @type {T} */ (value);
  const received = inspect(value, {
    depth: 0,
    maxStringLength: 80,
    maxArrayLength: 5,
    breakLength: Infinity,
  });
  throw codedError(
    'INVALID_OPTION',
    `${caller}: ${name} must be ${wanted.expected}, but received ${received}.`,
  );
}

const isOptions = rule(
  'an object',
  (value) => typeof value === 'object' && value !== null && !Array.isArray(value),
);

/**
 * Returns the options with their defaults filled in.
 * @template {Record<string, Rule<unknown>>} Rules
 * @param {string} caller
 * @param {unknown} given
 * @param {Rules} rules
 * @returns {{ [Name in keyof Rules]: Rules[Name]['fallback'] }}
 */
function checkOptions(caller, given = {}, rules) {
  const options = /** @type {Record<string, unknown>} */ (
    checkArgument(caller, 'options', given, isOptions)
  );
  const unknown = Object.keys(options).find((name) => !Object.hasOwn(rules, name));
  if (unknown !== undefined) {
    throw codedError(
      'INVALID_OPTION',
      `${caller}: there is no option ${inspect(unknown)}. The options are ${Object.keys(rules).join(', ')}.`,
    );
  }
  const entries = Object.entries(rules).map(([name, wanted]) => [
    name,
    options[name] === undefined
      ? wanted.fallback
      : checkArgument(caller, name, options[name], wanted),
  ]);
  return Object.fromEntries(entries);
}

/**
 * @param {string | RegExp} pattern A string matches anywhere, in either case.
 * @param {string} text
 */
const matches = (pattern, text) =>
  typeof pattern === 'string'
    ? text.toLowerCase().includes(pattern.toLowerCase())
    : text.search(pattern) >= 0;

/** @param {string | URL} file */
const toPath = (file) => (typeof file === 'string' ? file : fileURLToPath(String(file)));

module.exports = { toPath, is, rule, withDefault, checkArgument, checkOptions, matches };
