'use strict';
// Whether an expression could have made an object that looks like this.
const { targetOf } = require('./calls.js');
const { calleeOf, calledName, keyOf } = require('./syntax.js');

/** @typedef {import('./syntax.js').AstNode} AstNode */
/** @typedef {import('./calls.js').Code} Code */
/**
 * See src/core/analysis/holders/specimen.h.
 * @typedef {{ type: string, name: string, bytes: number, keys: string[], origin: import('../types').Frame | null }} Specimen
 */

/** @param {string} names */
const setOf = (names) => new Set(names.split(' '));

// V8 shows no frame for a built-in that is written in C++, or that it has inlined.
const MAKES_OBJECT = setOf('Object parse create fromEntries structuredClone groupBy');
const MAKES_ARRAY = setOf(
  'Array from of map filter slice splice concat flat flatMap split match exec keys values entries toSorted toReversed toSpliced with parse structuredClone',
);
const MAKES_STRING = setOf(
  'String stringify join concat repeat padStart padEnd replace replaceAll slice substring substr trim trimStart trimEnd toString toFixed toPrecision toExponential toLocaleString toUTCString format toISOString toJSON toLowerCase toUpperCase normalize fromCharCode encodeURI encodeURIComponent decodeURI decodeURIComponent digest',
);

const WORD_BYTES = /** @type {any} */ (process.config.variables).v8_enable_pointer_compression
  ? 4
  : 8;
const HEADER_WORDS = 3;
/** The room that V8 leaves in `{}`. */
const EMPTY_LITERAL_WORDS = 4;

/** @param {Specimen} specimen */
const isString = ({ type }) => type.endsWith('string');

/**
 * An object can gain properties later, but it keeps the size that V8 gave it for its literal, and
 * the literal's keys stay first and in order.
 * @param {AstNode} literal
 * @param {Specimen} specimen
 */
function fitsLiteral({ properties }, { keys, bytes }) {
  /** @type {(string | undefined)[]} */
  const written = properties.map(keyOf);
  const named = written.filter(
    (key) => key !== undefined && key !== '__proto__' && !/^\d+$/.test(key),
  );
  // A snapshot shows no keys for an object in dictionary mode, so only its size can be compared.
  if (keys.length === 0)
    return (
      named.length === 0 ||
      bytes <= HEADER_WORDS * WORD_BYTES ||
      bytes === (HEADER_WORDS + named.length) * WORD_BYTES
    );
  if (
    named.length < written.length ||
    properties.some((/** @type {AstNode} */ one) => one.kind !== 'init')
  )
    return named.every((key) => keys.includes(String(key)));
  return (
    bytes === (HEADER_WORDS + (named.length || EMPTY_LITERAL_WORDS)) * WORD_BYTES &&
    named.every((key, at) => keys[at] === key)
  );
}

/**
 * 'sure' means that the shape alone is evidence enough. 'possible' means that the expression could
 * make many kinds of object, or that many expressions make this kind, as with arrays and strings.
 * @typedef {'sure' | 'possible' | undefined} Fit
 */

/**
 * @param {import('./sources.js').Sources} sources
 * @param {Code} code A `new`.
 * @param {Specimen} specimen
 * @returns {Fit}
 */
function fitOfNew(sources, code, { name, origin }) {
  const called = calledName(code.node);
  const callee = calleeOf(code.node);
  if (callee.type === 'Identifier' && !code.script.syntax?.variableOf(callee))
    return called === name ? 'sure' : undefined;
  const target = targetOf(sources, code);
  const home = origin && sources.script(origin.file);
  if (target && origin) {
    const offset = home === target.script ? Number(home.code?.offsetOf(origin)) : -1;
    return target.node.start <= offset && offset < target.node.end ? 'sure' : undefined;
  }
  // Minified scripts use one name for many things.
  return called === name && name.length > 2 ? 'sure' : 'possible';
}

/**
 * @param {import('./sources.js').Sources} sources
 * @param {Code} code
 * @param {Specimen} specimen
 * @returns {Fit}
 */
function fitOf(sources, code, specimen) {
  const { node } = code;
  /** @param {Set<string>} names */
  const callsOneOf = (names) => names.has(String(calledName(node))) && !targetOf(sources, code);
  /** @param {unknown} fits */
  const possibleIf = (fits) => (fits ? 'possible' : undefined);
  if (isString(specimen)) {
    const isTemplate = node.type === 'TemplateLiteral' && node.expressions.length > 0;
    const isSum = node.operator === '+=' || (node.operator === '+' && node.left);
    return possibleIf(isTemplate || isSum || callsOneOf(MAKES_STRING));
  }
  if (specimen.type === 'closure')
    return calledName(node) === 'bind' && /bind|bound/.test(specimen.name) ? 'sure' : undefined;
  if (specimen.type === 'regexp')
    return node.regex || calledName(node) === 'RegExp' ? 'sure' : undefined;
  if (specimen.type !== 'object') return undefined;
  const isRest = node.type === 'RestElement';
  if (specimen.name === 'Array')
    return possibleIf(
      node.type === 'ArrayExpression' ||
        (isRest && node.parent.type !== 'ObjectPattern') ||
        callsOneOf(MAKES_ARRAY),
    );
  if (specimen.name === 'Object') {
    if (node.type === 'ObjectExpression' && fitsLiteral(node, specimen))
      return specimen.keys.length > 0 && node.properties.some(keyOf) ? 'sure' : 'possible';
    return possibleIf((isRest && node.parent.type === 'ObjectPattern') || callsOneOf(MAKES_OBJECT));
  }
  if (node.type === 'NewExpression') return fitOfNew(sources, code, specimen);
  return possibleIf(
    calledName(node) === specimen.name || (node.callee && callsOneOf(setOf('create construct'))),
  );
}

module.exports = { fitOf, isString, MAKES_STRING };
