'use strict';
// One script's map: from an offset in the code that ran to a place and a name in the original.
const path = require('node:path');
const { AnyMap, decodedMappings } = require('@jridgewell/trace-mapping');
const { countWhile } = require('../sorted.js');
const { isLocalFile, readText, toFile } = require('./disk.js');
const { SourceText } = require('./source-text.js');

/** @typedef {import('./source-text.js').Position} Position */
/** @typedef {Position & { file: string, source: number, name?: string, slack: number }} Original `slack` is how far from the place asked for the mapping starts. */

const WORD = /[\w$]/;
/** Around a place, this many mappings are compared with the code. */
const CHECKED_MAPPINGS = 40;
const MAX_MISFIT_SHARE = 0.2;
/** What bundlers put before a path from the project's root. */
const BUNDLER_PREFIX = /^(?:webpack:\/\/(?:@[^/]*\/)?[^/]*\/|turbopack:\/\/\/?(?:\[project\]\/)?)/;

/**
 * @param {string} source
 * @param {string[]} bases
 */
function resolveSource(source, bases) {
  const inProject = source.replace(BUNDLER_PREFIX, '');
  if (inProject !== source) {
    const relative = path.normalize(inProject.replace(/\?[^/]*$/, ''));
    for (let folder = String(bases.at(-1)); ; folder = path.dirname(folder)) {
      if (isLocalFile(path.join(folder, relative))) return path.join(folder, relative);
      if (folder === path.dirname(folder)) return relative;
    }
  }
  if (/^[a-z][\w+.-]+:/i.test(source)) return toFile(source);
  const spellings = [source, require('node:querystring').unescape(source)];
  const files = bases.flatMap((base) => spellings.map((one) => path.resolve(base, one)));
  return files.find(isLocalFile) ?? path.resolve(String(bases.at(-1)), source);
}

/**
 * @param {any} map
 * @returns {boolean}
 */
const isWellFormed = (map) =>
  map.sections
    ? map.sections.every((/** @type {any} */ section) => isWellFormed(section.map))
    : typeof map.mappings === 'string' &&
      /^[\w+/,;]*$/.test(map.mappings) &&
      [map.sourceRoot ?? '', ...(map.names ?? [])].every((text) => typeof text === 'string');

class SourceMap {
  #map;
  #lines;
  #bases;
  /** @type {Map<number, string>} */
  #files = new Map();
  /** @type {Map<number, SourceText | undefined>} */
  #texts = new Map();

  /**
   * Throws if the map is broken.
   * @param {import('./find-map.js').FoundMap} found
   */
  constructor({ payload, bases }) {
    const json =
      typeof payload === 'string' ? JSON.parse(payload.replace(/^\uFEFF|^\)\]\}'.*/, '')) : payload;
    if (!isWellFormed(json)) throw new Error('not a source map');
    this.#map = new AnyMap(json);
    this.#lines = decodedMappings(this.#map);
    this.#bases = bases;
  }

  /**
   * False if minification cannot have made this name, which spares parsing the script.
   * @param {string} name
   */
  mayHaveRenamed(name) {
    return name.length <= 2 || (this.#map.names.length > 0 && !this.#map.names.includes(name));
  }

  /**
   * The last mapping of the line that starts no later, or -1.
   * @param {Position} position
   */
  #indexAt({ line, column }) {
    return countWhile(this.#lines[line - 1] ?? [], (segment) => segment[0] < column) - 1;
  }

  /**
   * @param {Position} position
   * @param {number} [reach] Prefer a mapping that starts at most this much later to an earlier one.
   * @returns {Original | undefined}
   */
  originalOf(position, reach = 0) {
    const segments = this.#lines[position.line - 1] ?? [];
    const at = this.#indexAt(position);
    const start = position.column - 1;
    const isNextBetter = segments[at]?.[0] !== start && segments[at + 1]?.[0] <= start + reach;
    const segment = segments[isNextBetter ? at + 1 : at];
    if (!segment || segment.length === 1) return undefined;
    const [column, source, line, originalColumn, name] = segment;
    const file = this.#fileOf(source);
    if (!file || line < 0 || originalColumn < 0) return undefined;
    return {
      file,
      source,
      line: line + 1,
      column: originalColumn + 1,
      name: name === undefined ? undefined : this.#map.names[name],
      slack: column - start,
    };
  }

  /** @param {number} source */
  #fileOf(source) {
    const { sourceRoot, sources } = this.#map;
    const name = sources[source];
    if (typeof name !== 'string' || name === '') return undefined;
    if (!this.#files.has(source)) {
      const root = sourceRoot && !/^\/|^\w+:/.test(name) ? sourceRoot.replace(/\/?$/, '/') : '';
      this.#files.set(source, resolveSource(root + name, this.#bases));
    }
    return this.#files.get(source);
  }

  /** @param {Original} original */
  textOf({ source, file }) {
    if (!this.#texts.has(source)) {
      const text = this.#map.sourcesContent?.[source] ?? readText(file);
      this.#texts.set(source, typeof text === 'string' ? new SourceText(text) : undefined);
    }
    return this.#texts.get(source);
  }

  /**
   * Mappings start where tokens do. Those of another build fall inside words, or outside the lines.
   * @param {SourceText} code
   * @param {Position} around
   */
  fits(code, around) {
    if (this.#lines.findLastIndex((line) => line.length > 0) >= code.lineCount) return false;
    let [checked, misfits] = [0, 0];
    let first = Math.max(0, this.#indexAt(around) - CHECKED_MAPPINGS / 2);
    for (let line = around.line; line <= this.#lines.length && checked < CHECKED_MAPPINGS; line++) {
      const segments = this.#lines[line - 1];
      for (let at = first; at < segments.length && checked < CHECKED_MAPPINGS; at++, checked++) {
        const column = segments[at][0];
        const offset = code.offsetOf({ line, column: column + 1 });
        // Some tools map every character.
        const isOneOfRun = segments[at - 1]?.[0] === column - 1;
        if (
          offset === undefined ||
          (!isOneOfRun &&
            WORD.test(code.text[offset] ?? '') &&
            WORD.test(code.text[offset - 1] ?? ''))
        )
          misfits++;
      }
      first = 0;
    }
    return misfits <= Math.max(1, checked * MAX_MISFIT_SHARE);
  }
}

module.exports = { SourceMap };
