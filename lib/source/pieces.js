'use strict';
// Cuts a large script into pieces that can each be left out without breaking the syntax of the rest:
// runs of statements, and runs of items between commas. Only the pieces that a question touches are
// then parsed. This is one pass over the characters, and makes no object for a token.

/**
 * @typedef {object} Piece
 * @property {number} start
 * @property {number} end
 * @property {string} filler What stands in its place while it is left out.
 * @property {Piece[]} inner In order.
 * @property {boolean} [isBlank] A long comment or the inside of a long string, which is never parsed.
 */

const PIECE_LENGTH = 4096;
/** What is between two brackets is cut only from this length on, so most functions stay whole. */
const LEAST_CUT_LENGTH = 32 * 1024;

const wordSet = (/** @type {string} */ words) => new Set(words.split(' '));
/** After these comes an operand or a name: a slash starts a regular expression, and no statement ends. */
const LEADING = wordSet(
  'return typeof instanceof in of new delete void throw case do else yield await default extends',
);
const DECLARING = wordSet(
  'var let const using function class async static get set import export as from',
);
/** These go on with the statement before them. */
const CONTINUING = wordSet('else catch finally while in instanceof of from as extends with assert');
const HEADED = wordSet('if for while with');
const LONGEST_KEYWORD = 'instanceof'.length;

const code = (/** @type {string} */ character) => character.charCodeAt(0);
const [NEWLINE, SLASH, STAR, BACKSLASH, DOLLAR, DOT] = [...'\n/*\\$.'].map(code);
const [BRACE, END_BRACE, PAREN, END_PAREN, SQUARE, END_SQUARE] = [...'{}()[]'].map(code);
const [SEMICOLON, COMMA, QUOTE, APOSTROPHE, BACKTICK, PLUS, MINUS] = [...';,"\'`+-'].map(code);
const IS_IN_WORD = Uint8Array.from({ length: 128 }, (_, at) =>
  Number(/[\w$#\\]/.test(String.fromCharCode(at))),
);
const REGULAR_EXPRESSION = /\/(?:[^\\/[\n]|\\.|\[(?:[^\\\]\n]|\\.)*\])+\//y;

/**
 * One pair of brackets that is open. `statementsFrom` and `itemsFrom` are where the next piece of
 * each kind may start, or -1.
 * @typedef {object} Level
 * @property {number} start
 * @property {'statements' | 'head' | 'switchHead' | 'template' | 'other'} kind A `head` is that of
 *   `if (…)` or a loop.
 * @property {number} statementsFrom
 * @property {number} itemsFrom
 */

class Cutter {
  #text;
  /** @type {Piece[]} Those that are inside no other so far. */
  pieces = [];
  /** @type {Level[]} */
  #outer = [];
  /** @type {Level} */
  #level = { start: 0, kind: 'statements', statementsFrom: 0, itemsFrom: -1 };
  /** The last token, if it was a word that may be a keyword. */
  #word = '';
  /** @type {'operand' | 'operator' | 'semicolon' | 'brace' | 'switchHead'} The last token's kind. */
  #last = 'operator';
  #lastEnd = 0;
  #hasNewline = false;

  /** @param {string} text */
  constructor(text) {
    this.#text = text;
    let at = text.startsWith('#!') ? this.#endOf('\n', 0) : 0;
    while (at < text.length) at = this.#read(at);
  }

  /** @type {(ending: string, from: number) => number} */
  #endOf(ending, from) {
    const at = this.#text.indexOf(ending, from);
    return at < 0 ? this.#text.length : at;
  }

  /** @type {(from: number) => Piece[]} */
  #takePiecesFrom(from) {
    let count = this.pieces.length;
    while (count > 0 && this.pieces[count - 1].start >= from) count--;
    return this.pieces.splice(count);
  }

  /** @type {(start: number, end: number, filler: string) => boolean} */
  #cut(start, end, filler) {
    if (end - start < PIECE_LENGTH) return false;
    this.pieces.push({ start, end, filler, inner: this.#takePiecesFrom(start) });
    return true;
  }

  /** @type {(start: number, end: number) => void} */
  #blank(start, end) {
    if (end - start >= PIECE_LENGTH)
      this.pieces.push({ start, end, filler: '', inner: [], isBlank: true });
  }

  /** @param {string} word The first token of what may be a new statement, if it is a word. */
  #startStatement(word) {
    const level = this.#level;
    level.itemsFrom = -1;
    if (level.kind !== 'statements' || CONTINUING.has(word)) return;
    if (this.#cut(level.statementsFrom, this.#lastEnd, ';')) level.statementsFrom = this.#lastEnd;
  }

  /** @type {(at: number, kind: Level['kind']) => void} */
  #open(at, kind) {
    this.#outer.push(this.#level);
    this.#level = { start: at, kind, statementsFrom: at + 1, itemsFrom: -1 };
  }

  /** @param {number} at */
  #close(at) {
    const { start, kind } = this.#level;
    if (at - start < LEAST_CUT_LENGTH && this.pieces.length > 0) this.#takePiecesFrom(start);
    this.#level = this.#outer.pop() ?? this.#level;
    return kind;
  }

  /** @type {(start: number, quote: number) => number} Its end. A template's is that of one of its texts. */
  #readString(start, quote) {
    const text = this.#text;
    let at = start + 1;
    for (; at < text.length; at++) {
      const one = text.charCodeAt(at);
      if (
        one === quote ||
        (quote === BACKTICK && one === DOLLAR && text.charCodeAt(at + 1) === BRACE)
      )
        break;
      if (one === BACKSLASH) at++;
    }
    this.#blank(start + 1, at);
    if (text.charCodeAt(at) !== DOLLAR) return this.#took('operand', at + 1);
    this.#open(at + 1, 'template');
    return this.#took('operator', at + 2);
  }

  /** @param {number} start */
  #readWord(start) {
    const text = this.#text;
    let end = start + 1;
    for (let one; (one = text.charCodeAt(end)) > 127 || IS_IN_WORD[one];) end++;
    const mayBeKeyword =
      end - start > 1 &&
      end - start <= LONGEST_KEYWORD &&
      text.charCodeAt(this.#lastEnd - 1) !== DOT;
    const word = mayBeKeyword ? text.slice(start, end) : '';
    const mayHaveEnded = this.#last === 'operand' && this.#hasNewline && !DECLARING.has(this.#word);
    if (this.#last === 'semicolon' || this.#last === 'brace' || mayHaveEnded)
      this.#startStatement(word);
    // The head of `for await (…)` is known by its `for`.
    const shown = word === 'await' && this.#word === 'for' ? this.#word : word;
    return this.#took(word && LEADING.has(word) ? 'operator' : 'operand', end, shown);
  }

  /** @param {number} start */
  #readSlash(start) {
    const next = this.#text.charCodeAt(start + 1);
    if (next === SLASH || next === STAR) {
      const end = this.#endOf(next === STAR ? '*/' : '\n', start + 2);
      this.#blank(start + 2, end);
      return next === STAR ? end + 2 : end;
    }
    REGULAR_EXPRESSION.lastIndex = start;
    return this.#last !== 'operand' && REGULAR_EXPRESSION.test(this.#text)
      ? this.#took('operand', REGULAR_EXPRESSION.lastIndex)
      : this.#took('operator', start + 1);
  }

  /** @type {(last: 'operand' | 'operator' | 'semicolon' | 'brace' | 'switchHead', end: number, word?: string) => number} */
  #took(last, end, word = '') {
    this.#last = last;
    this.#word = word;
    this.#hasNewline = false;
    return (this.#lastEnd = end);
  }

  /** @type {(at: number) => number} Where the next token may start. */
  #read(at) {
    const one = this.#text.charCodeAt(at);
    if (one <= 32 || one === 0xa0 || one === 0xfeff) {
      if (one === NEWLINE) this.#hasNewline = true;
      return at + 1;
    }
    if (one > 127 || IS_IN_WORD[one]) return this.#readWord(at);
    if (one === SLASH) return this.#readSlash(at);
    if (this.#last === 'semicolon') this.#startStatement('');
    const level = this.#level;
    switch (one) {
      case QUOTE:
      case APOSTROPHE:
      case BACKTICK:
        return this.#readString(at, one);
      case BRACE:
        // A run of a switch's statements can have a `case` in it, which owns those that follow.
        this.#open(at, this.#last === 'switchHead' ? 'other' : 'statements');
        break;
      case PAREN:
        this.#open(
          at,
          this.#word === 'switch' ? 'switchHead' : HEADED.has(this.#word) ? 'head' : 'other',
        );
        break;
      case SQUARE:
        this.#open(at, 'other');
        break;
      case END_BRACE:
        return this.#close(at) === 'template'
          ? this.#readString(at, BACKTICK)
          : this.#took('brace', at + 1);
      case END_PAREN:
      case END_SQUARE: {
        const kind = this.#close(at);
        return this.#took(
          kind === 'head' ? 'operator' : kind === 'switchHead' ? kind : 'operand',
          at + 1,
        );
      }
      case SEMICOLON:
        return this.#took('semicolon', at + 1);
      case COMMA:
        if (level.itemsFrom < 0 || this.#cut(level.itemsFrom, at + 1, '')) level.itemsFrom = at + 1;
        break;
      case PLUS:
      case MINUS:
        // `i++ / 2` divides.
        if (this.#text.charCodeAt(at + 1) === one && this.#last === 'operand')
          return this.#took('operand', at + 2);
    }
    return this.#took('operator', at + 1);
  }
}

/**
 * @param {string} text JavaScript.
 * @returns {Piece} The whole of it.
 */
const cutIntoPieces = (text) => ({
  start: 0,
  end: text.length,
  filler: '',
  inner: text.length < LEAST_CUT_LENGTH ? [] : new Cutter(text).pieces,
});

module.exports = { LEAST_CUT_LENGTH, cutIntoPieces };
