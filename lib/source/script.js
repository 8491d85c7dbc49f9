'use strict';
// One script that ran, with its map if it has one that can be trusted.
const { BundledModules } = require('./bundled-modules.js');
const { findCopy, readText, toFile } = require('./disk.js');
const { findMap } = require('./find-map.js');
const { restoreFunctionName } = require('./function-names.js');
const { isUsersFrame } = require('./packages.js');
const { SourceText } = require('./source-text.js');

/** @typedef {import('../types').Frame} Frame */
/** @typedef {import('./source-text.js').Position} Position */

/** Where V8 says that a function starts: its parameters, or a class or a field. */
const FUNCTION_START = /^(?:\(|async\b|class\b|[\p{ID_Continue}$\\{}]+\s*(?:\/\*.*?\*\/\s*)?=>)/u;
const KEYWORD =
  /^(?:async|class|const|constructor|default|export|function|import|let|new|return|static|this|var)$/;
const MINIFIED_LINE = 2000;
const TYPESCRIPT = /\.[cm]?ts$/;

class Script {
  /** @type {SourceText | undefined} Undefined if the text that ran is not to be had. */
  code;
  /** @type {import('./source-map.js').SourceMap | undefined} */
  map;
  /** @type {import('./syntax.js').Syntax | null | undefined} */
  #syntax;
  #isRunningCode;
  #complain;
  #budget;
  /** The script is a build's output, and it has no usable map. */
  #isUnmapped = false;
  /** Its map has no mappings, and names nothing of the user's. */
  #isThirdParty = false;
  /** @type {BundledModules | undefined} */
  #modules;

  /**
   * @param {string} name As V8 has it.
   * @param {import('./sources.js').RunningCode | undefined} findRunningCode
   * @param {object} means
   * @param {string[] | false} means.folders Where else to look for it and its map. False for no maps.
   * @param {(script: string) => object | undefined} [means.loadersMap]
   * @param {import('./budget.js').Budget} means.budget
   * @param {(problem: string) => void} means.complain
   */
  constructor(name, findRunningCode, { folders, loadersMap, budget, complain }) {
    this.#budget = budget;
    this.name = name;
    this.file = toFile(name);
    const written = readText(this.file);
    const runningCode = findRunningCode?.(name, written);
    this.#isRunningCode = runningCode !== undefined;
    this.#complain = (/** @type {string} */ problem) => {
      this.#isUnmapped = true;
      complain(problem);
    };
    const text = runningCode ?? written ?? readText(findCopy(folders || [], this.file) ?? '');
    if (text !== undefined) this.code = new SourceText(text);
    if (folders) this.#loadMap(findMap(name, text, folders, loadersMap));
  }

  /** @param {ReturnType<typeof findMap>} found */
  #loadMap(found) {
    if (typeof found === 'string') this.#complain(found);
    if (typeof found !== 'object') return;
    if (found.isOfOtherText && !this.#isRunningCode) this.code = undefined;
    try {
      this.map = new (require('./source-map.js').SourceMap)(found, this.#complain);
    } catch {
      this.#complain('is broken');
    }
    if (!this.map?.isEmpty) return;
    if (this.map.hasUsersCode)
      this.#complain('has no mappings (under Nitro, set experimental.sourcemapMinify to false)');
    else this.#isThirdParty = true;
    this.map = undefined;
  }

  /** Null if it cannot be parsed. */
  get syntax() {
    if (this.#syntax === undefined) {
      const text = this.code?.text;
      // What a loader has compiled keeps its file's name. What Node runs by itself has only blanks
      // for its types, and is read from its file.
      const hasTypes = TYPESCRIPT.test(this.file) && !this.#isRunningCode;
      this.#syntax =
        text === undefined
          ? null
          : require('./syntax.js').parse(text, { hasTypes, budget: this.#budget });
    }
    return this.#syntax;
  }

  /**
   * Whether this is the program, or the function that a loader has put around all of it.
   * @param {import('./syntax.js').AstNode} node
   */
  isModuleBody(node) {
    if (!node.parent) return true;
    let outer = node.parent;
    while (/^(Property|ObjectExpression)$/.test(outer.type)) outer = outer.parent;
    // A loader's wrapper is in the script's last expression, whose value the loader then calls.
    const isStatement = outer.type === 'ExpressionStatement' && !outer.parent.parent;
    return (
      isStatement &&
      outer === outer.parent.body.at(-1) &&
      !this.syntax?.isPartial({ start: outer.end, end: outer.parent.end })
    );
  }

  /**
   * Discards the map if it, or the file on disk, is from another build than the one that ran.
   * @param {Frame} frame
   */
  #checkAgainst(frame) {
    const { code, map } = this;
    if (!code) return;
    const offset = code.offsetOf(frame);
    if (!map) {
      if (offset === undefined && /\.[cm]?[jt]sx$|\.[cm]?ts$/.test(this.file)) {
        [this.code, this.#syntax] = [undefined, null];
        this.#complain('existed only in the process that ran: record with mapLocations');
      } else if (frame.column > MINIFIED_LINE && !this.#isThirdParty && isUsersFrame(this))
        this.#complain('is missing');
      return;
    }
    const isFunction =
      this.#isRunningCode ||
      offset === 0 ||
      (offset !== undefined &&
        (frame.functionName.startsWith('<') ||
          FUNCTION_START.test(code.text.slice(offset, offset + 200))));
    if (isFunction && map.fits(code, frame)) return;
    this.map = undefined;
    if (!isFunction) [this.code, this.#syntax] = [undefined, null];
    this.#complain('is from another build');
  }

  /**
   * @param {Frame} frame As V8 recorded it.
   * @returns {Frame}
   */
  frameOf(frame) {
    if (frame.line === 0) return { ...frame, file: this.file };
    this.#checkAgainst(frame);
    const original = this.map?.originalOf(frame) ?? this.map?.originalOf(frame, 20);
    return {
      functionName: original ? restoreFunctionName(this, frame, original) : frame.functionName,
      ...this.#placeOf(frame, original),
    };
  }

  /**
   * A position that the script's map does not cover is taken to be the bundler's own code.
   * @param {Position} position
   * @param {import('./source-map.js').Original | undefined} original
   */
  #placeOf(position, original) {
    const { line, column } = original ?? position;
    const { file, isThirdParty } = original?.source ?? {
      file: this.file,
      isThirdParty: (this.#isThirdParty || Boolean(this.map)) && isUsersFrame(this),
    };
    return { file, line, column, ...(isThirdParty ? { isThirdParty } : this.#ownerAt(position)) };
  }

  /** @param {Position} position */
  #ownerAt(position) {
    if (this.map || !this.code || !isUsersFrame(this)) return {};
    this.#modules ??= new BundledModules(this.file, this.code.text);
    return this.#modules.ownerAt(this.code.offsetOf(position) ?? 0);
  }

  /**
   * What the original calls the identifier at this offset, if the map says.
   * @param {number} offset
   * @param {string} generated
   */
  nameAt(offset, generated) {
    const original = this.code && this.map?.originalOf(this.code.positionOf(offset));
    if (!original || original.slack !== 0) return undefined;
    const line = original.source.text()?.lineAt(original.line) ?? '';
    const written = /^#?[\p{ID_Continue}$]+/u.exec(line.slice(original.column - 1))?.[0];
    // After several build tools in a row, the map's name can be that of an intermediate step, so
    // the word in the original text may be the better one.
    const isWrittenBetter = original.name
      ? original.name.includes(String(written))
      : generated.length <= 2;
    return written && isWrittenBetter && !KEYWORD.test(written) ? written : original.name;
  }

  /**
   * Where a piece of the code is in the original. `isSure` is false if the map skips it.
   * `isAsWritten` is false if the place is in what a build made, for want of a map.
   * @param {{ start: number, end: number }} range
   */
  locate({ start, end }) {
    const code = /** @type {SourceText} */ (this.code);
    const position = code.positionOf(start);
    const original = this.map?.originalOf(position, end - start - 1);
    if (!original) {
      const written = this.#isRunningCode && !this.map ? readText(this.file) : undefined;
      // Node strips TypeScript's types without moving any code, and appends two lines. The excerpt
      // then comes from the file on disk, which is the text that the reader knows.
      const text =
        written && new SourceText(written).lineCount === code.lineCount - 2
          ? new SourceText(written)
          : code;
      const isBuilt = this.#isUnmapped || position.column > MINIFIED_LINE;
      return {
        place: { ...this.#placeOf(position, undefined), ...(isBuilt && { isBuilt }) },
        excerpt: text.excerpt(position),
        isSure: true,
        isAsWritten: !isBuilt && !this.map,
      };
    }
    const isAsWritten = original.source.lineShift !== undefined;
    return {
      place: this.#placeOf(position, original),
      excerpt: original.source.text()?.excerpt(original),
      isSure: original.slack >= 0 && isAsWritten,
      isAsWritten,
    };
  }
}

module.exports = { Script };
