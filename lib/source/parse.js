'use strict';
// Parses one piece of a script, with as little around it as makes it valid, into an ESTree.
const babel = require('@babel/parser');
const { countWhile } = require('../sorted.js');

/** @typedef {import('./pieces.js').Piece} Piece */
/** @typedef {import('./syntax.js').AstNode} AstNode */

/**
 * V8 has run the script, so it is valid. What the parser finds wrong with a piece that stands alone,
 * such as an export whose variable is elsewhere, does not matter.
 * @type {import('@babel/parser').ParserOptions}
 */
const OPTIONS = {
  sourceType: 'unambiguous',
  errorRecovery: true,
  attachComment: false,
  createImportExpressions: true,
  allowReturnOutsideFunction: true,
  allowAwaitOutsideFunction: true,
  allowNewTargetOutsideFunction: true,
  allowUndeclaredExports: true,
};
/** @type {any[]} */
const PLUGINS = [
  ['estree', { classFeatures: true }],
  'deprecatedImportAssert',
  'sourcePhaseImports',
  'deferredImportEvaluation',
  'explicitResourceManagement',
];
const UNUSED_FIELD = new Set(['loc', 'extra', 'comments', 'interpreter', 'decorators']);
/** Around an expression or a parameter. */
const TYPE_WRAPPER =
  /^TS(As|Satisfies|NonNull|Instantiation)Expression$|^TS(TypeAssertion|ParameterProperty)$/;

class Node {
  /** As eslint-scope wants it. */
  get range() {
    const { start, end } = /** @type {AstNode} */ (this);
    return [start, end];
  }
}

/** The text of a piece and of those around it, with fillers for all other pieces. */
class Excerpt {
  text = '';
  /** @type {{ at: number, offset: number, isFiller: boolean }[]} */
  #parts = [];

  /**
   * @param {string} script
   * @param {Piece[]} chain From the whole script inwards.
   */
  constructor(script, chain) {
    /** @type {(text: string, offset: number, isFiller: boolean) => void} */
    const add = (text, offset, isFiller) => {
      if (text === '' || (isFiller && this.#parts.at(-1)?.isFiller)) return;
      this.#parts.push({ at: this.text.length, offset, isFiller });
      this.text += text;
    };
    /** @param {number} depth */
    const addPiece = (depth) => {
      let from = chain[depth].start;
      for (const inner of chain[depth].inner) {
        add(script.slice(from, inner.start), from, false);
        if (inner === chain[depth + 1]) addPiece(depth + 1);
        else add(inner.filler, inner.start - 1, true);
        from = inner.end;
      }
      add(script.slice(from, chain[depth].end), from, false);
    };
    addPiece(0);
  }

  /** @type {(at: number) => number} In the script. A filler counts as the character before it. */
  offsetOf(at) {
    const part = this.#parts[countWhile(this.#parts, (one) => one.at <= at) - 1];
    return part ? part.offset + (part.isFiller ? 0 : at - part.at) : 0;
  }
}

/** @param {any} node An overload or an abstract method is a function without a body. */
const isType = (node) =>
  /^TS/.test(node?.type) || node?.declare || (node?.type === 'FunctionExpression' && !node.body);

/**
 * A node as V8 has run it: Node takes TypeScript's types out without moving any code.
 * @param {any} parsed
 * @returns {any} Nothing for what is only a type.
 */
function withoutTypes(parsed) {
  while (TYPE_WRAPPER.test(parsed.type)) parsed = parsed.expression ?? parsed.parameter;
  return isType(parsed) || isType(parsed.value) || isType(parsed.declaration) ? null : parsed;
}

/**
 * Copies the parser's tree into nodes of a third of the size. It does not recurse, since a chain of
 * `+` can be thousands deep.
 * @param {any} program
 * @param {Excerpt} excerpt
 */
function copyTree(program, excerpt) {
  /** @type {[parsed: any, copy: AstNode][]} */
  const pending = [];
  /** @type {(value: any, parent?: AstNode) => any} */
  const copyOf = (value, parent) => {
    if (typeof value?.type !== 'string') return value;
    const parsed = withoutTypes(value);
    if (!parsed) return null;
    const copy = Object.assign(new Node(), { parent });
    pending.push([parsed, copy]);
    return copy;
  };
  const root = copyOf(program);
  for (let next; (next = pending.pop());) {
    const [parsed, copy] = next;
    for (const key in parsed) {
      const value = parsed[key];
      if (value === undefined || UNUSED_FIELD.has(key) || typeof value === 'function') continue;
      copy[key] = Array.isArray(value)
        ? value.flatMap((one) =>
            one === null ? [null] : one.type === 'EmptyStatement' ? [] : (copyOf(one, copy) ?? []),
          )
        : copyOf(value, copy);
    }
    copy.start = excerpt.offsetOf(parsed.start);
    copy.end = excerpt.offsetOf(parsed.end - 1) + 1;
  }
  return root;
}

/**
 * @param {string} script
 * @param {Piece[]} chain From the whole script inwards.
 * @param {boolean} hasTypes
 * @returns {AstNode | undefined} The program. Nothing if it cannot be parsed.
 */
function parsePiece(script, chain, hasTypes) {
  const excerpt = new Excerpt(script, chain);
  let parsed;
  try {
    parsed = babel.parse(excerpt.text, {
      ...OPTIONS,
      plugins: [...PLUGINS, ...(hasTypes ? ['typescript'] : [])],
    });
  } catch (error) {
    // A file may have changed since it ran, or be nested too deeply for the parser's stack.
    if (error instanceof SyntaxError || error instanceof RangeError) return undefined;
    throw error;
  }
  return Object.assign(copyTree(parsed.program, excerpt), { start: 0, end: script.length });
}

module.exports = { parsePiece };
