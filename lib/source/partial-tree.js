'use strict';
// The syntax tree of a script, which grows piece by piece. A whole tree takes about a hundred times
// the script's size, and heapline reads code inside processes that are already short of memory.
const { countWhile } = require('../sorted.js');
const { findMentions } = require('./mentions.js');
const { parsePiece } = require('./parse.js');
const { cutIntoPieces } = require('./pieces.js');

/** @typedef {import('./pieces.js').Piece} Piece */
/** @typedef {import('./syntax.js').AstNode} AstNode */
/** @typedef {{ start: number, end: number }} Range */
/** @typedef {import('./budget.js').Budget} Budget */

const FIRST_REACH = 16 * 1024;

/**
 * @param {AstNode} node
 * @returns {AstNode[]}
 */
function childrenOf(node) {
  const children = [];
  for (const key in node) {
    const value = node[key];
    if (key === 'parent' || typeof value !== 'object') continue;
    for (const child of Array.isArray(value) ? value : [value])
      if (typeof child?.type === 'string') children.push(child);
  }
  return children;
}

/** @type {(inner: Range, outer: Range) => boolean} */
const isWithin = (inner, outer) => outer.start <= inner.start && inner.end <= outer.end;

/**
 * Moves the nodes of a piece from a tree that was parsed with it into one that was parsed without.
 * @param {Piece} piece
 * @param {AstNode} fresh
 * @param {AstNode} known
 * @returns {AstNode[]} The outermost of them.
 */
function graft(piece, fresh, known) {
  while (known) {
    for (const [key, list] of Object.entries(fresh)) {
      const moved = Array.isArray(list) ? list.filter((one) => one && isWithin(one, piece)) : [];
      if (moved.length === 0) continue;
      const at = known[key].findLastIndex((/** @type {AstNode} */ one) => one?.start < piece.start);
      known[key] = known[key].toSpliced(at + 1, 0, ...moved);
      return moved.map((node) => Object.assign(node, { parent: known }));
    }
    const around = childrenOf(fresh).find((child) => isWithin(piece, child));
    known = childrenOf(known).find(
      ({ type, start }) => type === around?.type && start === around.start,
    );
    fresh = around;
  }
  return [];
}

class PartialTree {
  #text;
  #hasTypes;
  #whole;
  #budget;
  /** @type {Set<Piece>} */
  #parsed = new Set();
  /** @type {Set<string>} */
  #searches = new Set();
  /** Where the last question was about. Bundlers keep a module's code together. */
  #focus;
  /** @type {AstNode | undefined} Undefined if the script cannot be parsed. */
  program;
  /** @type {AstNode[]} Those that have been parsed so far, parents first. */
  nodes = [];

  /**
   * @param {string} text
   * @param {{ hasTypes: boolean, budget: Budget }} how
   */
  constructor(text, { hasTypes, budget }) {
    this.#text = text;
    this.#hasTypes = hasTypes;
    this.#budget = budget;
    this.#focus = text.length;
    // The cutter knows no types, and nobody bundles into TypeScript.
    this.#whole = hasTypes ? { ...cutIntoPieces(''), end: text.length } : cutIntoPieces(text);
    this.#parsed.add(this.#whole);
    this.program = parsePiece(text, [this.#whole], hasTypes);
    if (this.program) this.#addNodes([this.program]);
  }

  /** @param {AstNode[]} nodes */
  #addNodes(nodes) {
    for (const node of nodes) {
      this.nodes.push(node);
      for (const child of childrenOf(node)) nodes.push(child);
    }
    this.#budget.spend(nodes.length);
  }

  /** @type {(offset: number) => Piece[]} From the whole script inwards. */
  #piecesAround(offset) {
    const chain = [this.#whole];
    for (const { inner } of chain) {
      const piece = inner[countWhile(inner, ({ start }) => start <= offset) - 1];
      if (piece && offset < piece.end && !piece.isBlank) chain.push(piece);
    }
    return chain;
  }

  /**
   * @param {number} offset
   * @returns {number} How many pieces that took.
   */
  #parseAround(offset) {
    const chain = this.#piecesAround(offset);
    const before = this.#parsed.size;
    for (const [depth, piece] of chain.entries()) {
      if (this.#parsed.has(piece)) continue;
      this.#parsed.add(piece);
      const fresh = parsePiece(this.#text, chain.slice(0, depth + 1), this.#hasTypes);
      if (fresh) this.#addNodes(graft(piece, fresh, this.program));
    }
    return this.#parsed.size - before;
  }

  /** @type {(range: Range, within?: Piece) => Piece[]} The outermost ones. */
  #missingIn(range, within = this.#whole) {
    const { inner } = within;
    return inner
      .slice(
        countWhile(inner, ({ end }) => end <= range.start),
        countWhile(inner, ({ start }) => start < range.end),
      )
      .flatMap((piece) =>
        piece.isBlank ? [] : this.#parsed.has(piece) ? this.#missingIn(range, piece) : piece,
      );
  }

  /** @param {Range} range */
  isPartial = (range) => this.#missingIn(range).length > 0;

  /** @param {number} offset */
  parseAt(offset) {
    this.#parseAround((this.#focus = offset));
  }

  /** @param {Range} range It stays partial if the budget runs out. */
  parseAll(range) {
    for (let missing; (missing = this.#missingIn(range)).length > 0;)
      for (const { start } of missing) {
        if (this.#budget.isSpent) return;
        this.#parseAround(start);
      }
  }

  /**
   * Parses the pieces that have a name in their text, the nearest first.
   * @param {string} name Or any other text.
   * @param {{ range?: Range, near?: number, kind?: keyof typeof import('./mentions.js').KINDS }} [where]
   */
  parseMentions(name, { range = this.#whole, near = this.#focus, kind = 'any' } = {}) {
    const search = `${range.start} ${kind} ${name}`;
    if (name === '' || this.#searches.has(search) || this.#budget.piecesPerName === 0) return;
    if (!this.isPartial(range)) return;
    this.#searches.add(search);
    let pieces = 0;
    for (
      let [done, reach] = [-1, FIRST_REACH];
      done < range.end - range.start;
      [done, reach] = [reach, 4 * reach]
    ) {
      const [start, end] = [Math.max(range.start, near - reach), Math.min(range.end, near + reach)];
      const offsets = findMentions(this.#text, name, { start, end, kind })
        .filter((offset) => Math.abs(offset - near) > done)
        .sort((a, b) => Math.abs(a - near) - Math.abs(b - near));
      for (const offset of offsets) {
        if (pieces >= this.#budget.piecesPerName) return;
        pieces += this.#parseAround(offset);
      }
    }
  }
}

module.exports = { PartialTree, childrenOf, isWithin };
