'use strict';
// One script's map: from an offset in the code that ran to a place and a name in the original.
const { AnyMap, decodedMappings } = require('@jridgewell/trace-mapping');
const { countWhile } = require('../sorted.js');
const { readText } = require('./disk.js');
const { findMap } = require('./find-map.js');
const { MapSources } = require('./map-sources.js');
const { isUsersFrame, packageFolderOf } = require('./packages.js');
const { SourceText } = require('./source-text.js');

/** @typedef {import('./source-text.js').Position} Position */
/**
 * One of a map's sources, as it was found.
 * @typedef {object} Source
 * @property {string} file
 * @property {boolean} isThirdParty
 * @property {() => SourceText | undefined} text
 * @property {number | undefined} lineShift How many lines of the file come before the part that the
 *   map covers. Undefined if the mapped text is a build's output, so that its line numbers do not
 *   fit the file.
 * @property {SourceMap} [map] If it was built from other files in turn.
 */
/**
 * `slack` is how many columns after the requested position the mapping starts. It is negative if
 * the mapping starts before it.
 * @typedef {Position & { source: Source, name?: string, slack: number }} Original
 */

const WORD = /[\w$]/;
/** Around a place, this many mappings are compared with the code. */
const CHECKED_MAPPINGS = 40;
const MAX_MISFIT_SHARE = 0.2;
/** A build may bundle what another has compiled. This also ends a cycle of maps. */
const MAX_BUILDS = 4;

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
  #names;
  #complain;
  #builds;
  /** @type {Map<number, Source>} */
  #sources = new Map();

  /**
   * Throws if the map is broken.
   * @param {import('./find-map.js').FoundMap} found
   * @param {(problem: string) => void} complain
   * @param {number} [builds] How many maps lead here, with this one.
   */
  constructor({ payload, bases }, complain, builds = 1) {
    const json =
      typeof payload === 'string' ? JSON.parse(payload.replace(/^\uFEFF|^\)\]\}'.*/, '')) : payload;
    if (!isWellFormed(json)) throw new Error('not a source map');
    this.#map = new AnyMap(json);
    this.#lines = decodedMappings(this.#map);
    this.#names = new MapSources(bases);
    this.#complain = complain;
    this.#builds = builds;
  }

  /** Nitro empties the maps of the chunks that have a package in them, unless it is told not to. */
  get isEmpty() {
    return this.#lines.every((line) => line.length === 0);
  }

  get hasUsersCode() {
    return this.#map.sources.some((_, index) =>
      isUsersFrame(this.#sourceAt(index) ?? { file: '' }),
    );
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
    const [column, index, line, originalColumn, name] = segment;
    const source = this.#sourceAt(index);
    if (!source || line < 0 || originalColumn < 0) return undefined;
    const original = {
      source,
      line: line + 1 + (source.lineShift ?? 0),
      column: originalColumn + 1,
      name: name === undefined ? undefined : this.#map.names[name],
      slack: column - start,
    };
    if (!source.map) return original;
    const first = source.map.originalOf(original, reach);
    if (!first) return undefined;
    const slack = first.slack < 0 ? first.slack : original.slack || first.slack;
    return { ...first, name: first.name ?? original.name, slack };
  }

  /** @param {number} index */
  #sourceAt(index) {
    const { sourceRoot, sources } = this.#map;
    const name = sources[index];
    if (typeof name !== 'string' || name === '') return undefined;
    if (!this.#sources.has(index)) {
      const root = sourceRoot && !/^\/|^\w+:/.test(name) ? sourceRoot.replace(/\/?$/, '/') : '';
      this.#sources.set(index, this.#readSource(index, this.#names.resolve(root + name)));
    }
    return this.#sources.get(index);
  }

  /**
   * @param {number} index
   * @param {import('./map-sources.js').MapSource} named
   * @returns {Source}
   */
  #readSource(index, { file, hasQuery, ...named }) {
    const given = this.#map.sourcesContent?.[index];
    const content = typeof given === 'string' ? given : undefined;
    const { ignoreList } = this.#map;
    const isThirdParty =
      !packageFolderOf(file) &&
      (named.isThirdParty || (Array.isArray(ignoreList) && ignoreList.includes(index)));
    /** @type {SourceText | undefined} */
    let text;
    const whole = hasQuery && content !== undefined ? readText(file) : undefined;
    const start = whole?.indexOf(String(content)) ?? 0;
    /** @type {Source} */
    const source = {
      file,
      isThirdParty,
      lineShift: start < 0 ? undefined : (whole ?? '').slice(0, start).split('\n').length - 1,
      text() {
        const written = text
          ? undefined
          : ((start < 0 ? content : whole) ?? content ?? readText(file));
        return (text ??= written === undefined ? undefined : new SourceText(written));
      },
    };
    return isUsersFrame(source) && !hasQuery ? this.#withItsOwnMap(source) : source;
  }

  /**
   * SvelteKit's adapter, for one, bundles what Vite built, and its map leads only as far as that.
   * @param {Source} source
   * @returns {Source}
   */
  #withItsOwnMap(source) {
    const text = source.text()?.text;
    if (!text?.includes('sourceMappingURL=') || this.#builds >= MAX_BUILDS) return source;
    const found = findMap(source.file, text, []);
    if (found === undefined || (typeof found === 'object' && found.isOfOtherText)) return source;
    const isOfThisBuild = (readText(source.file) ?? text) === text;
    try {
      if (typeof found === 'object' && isOfThisBuild)
        return { ...source, map: new SourceMap(found, this.#complain, this.#builds + 1) };
    } catch {
      // A broken map is treated as a missing one.
    }
    this.#complain(`leads to ${source.file}, whose own map is missing or from another build`);
    return { ...source, lineShift: undefined };
  }

  /**
   * Whether this map belongs to the code. Mappings start where tokens do, while those of another
   * build fall inside words, or outside the lines.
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
