'use strict';
// One script's map: from an offset in the code that ran to a place and a name in the original.
const { readText } = require('./disk.js');
const { findMap } = require('./find-map.js');
const { MapFile, isRange } = require('./map-file.js');
const { MapSources } = require('./map-sources.js');
const { Mappings } = require('./mappings.js');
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
 * The plain maps that a map consists of. Throws if it is no source map.
 * @param {any} map
 * @param {{ line: number, column: number }} start
 * @returns {{ map: any, line: number, column: number }[]}
 */
function sectionsOf(map, start = { line: 0, column: 0 }) {
  if (map.sections)
    return map.sections.flatMap((/** @type {any} */ { offset, map: inner }) =>
      sectionsOf(inner, {
        line: start.line + offset.line,
        column: offset.column + (offset.line > 0 ? 0 : start.column),
      }),
    );
  const isText = (/** @type {unknown} */ value) => typeof value === 'string' || isRange(value);
  if (![map.mappings, map.sourceRoot ?? '', ...(map.names ?? [])].every(isText))
    throw new Error('not a source map');
  return [{ map, ...start }];
}

class SourceMap {
  #file;
  #mappings;
  /** @type {{ name: string, content: unknown, isIgnored: boolean }[]} The sources, as the map has them. */
  #listed = [];
  /** @type {unknown[]} */
  #originalNames = [];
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
    const file = (this.#file = new MapFile(payload));
    const sections = sectionsOf(file.outline()).map(({ map, line, column }) => {
      const firsts = { firstSource: this.#listed.length, firstName: this.#originalNames.length };
      const [root, ignoreList] = [
        file.textOf(map.sourceRoot),
        map.ignoreList ?? map.x_google_ignoreList,
      ];
      const ignored = new Set(Array.isArray(ignoreList) ? ignoreList : []);
      for (const [index, given] of map.sources.entries()) {
        const name = file.textOf(given) ?? '';
        const prefix = name && root && !/^\/|^\w+:/.test(name) ? root.replace(/\/?$/, '/') : '';
        this.#listed.push({
          name: prefix + name,
          content: map.sourcesContent?.[index],
          isIgnored: ignored.has(index),
        });
      }
      for (const name of map.names ?? []) this.#originalNames.push(name);
      return { mappings: map.mappings, line, column, ...firsts };
    });
    this.#mappings = new Mappings(file, sections);
    this.#names = new MapSources(bases);
    this.#complain = complain;
    this.#builds = builds;
  }

  /** Nitro empties the maps of the chunks that have a package in them, unless it is told not to. */
  get isEmpty() {
    return this.#mappings.count === 0;
  }

  get hasUsersCode() {
    return this.#listed.some((_, index) => isUsersFrame(this.#sourceAt(index) ?? { file: '' }));
  }

  /**
   * False if minification cannot have made this name, which spares parsing the script.
   * @param {string} name
   */
  mayHaveRenamed(name) {
    return (
      name.length <= 2 || (this.#originalNames.length > 0 && !this.#originalNames.includes(name))
    );
  }

  /**
   * @param {Position} position
   * @param {number} [reach] Prefer a mapping that starts at most this much later to an earlier one.
   * @returns {Original | undefined}
   */
  originalOf(position, reach = 0) {
    const start = position.column - 1;
    const at = this.#mappings.indexAt({ line: position.line - 1, column: start });
    const [last, next] = [at, at + 1]
      .map((index) => this.#mappings.at(index))
      .map((one) => (one?.line === position.line - 1 ? one : undefined));
    const segment = last?.column !== start && next && next.column <= start + reach ? next : last;
    if (segment?.source === undefined) return undefined;
    const { column, source: index, originalLine: line, originalColumn, name } = segment;
    const source = this.#sourceAt(index);
    if (!source || line < 0 || originalColumn < 0) return undefined;
    const original = {
      source,
      line: line + 1 + (source.lineShift ?? 0),
      column: originalColumn + 1,
      name: name === undefined ? undefined : this.#file.textOf(this.#originalNames[name]),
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
    const name = this.#listed[index]?.name;
    if (!name) return undefined;
    if (!this.#sources.has(index))
      this.#sources.set(index, this.#readSource(index, this.#names.resolve(name)));
    return this.#sources.get(index);
  }

  /**
   * @param {number} index
   * @param {import('./map-sources.js').MapSource} named
   * @returns {Source}
   */
  #readSource(index, { file, hasQuery, ...named }) {
    const listed = this.#listed[index];
    const contentOf = () => this.#file.textOf(listed.content);
    const isThirdParty = !packageFolderOf(file) && (named.isThirdParty || listed.isIgnored);
    /** @type {SourceText | undefined} */
    let text;
    const part = hasQuery ? contentOf() : undefined;
    const whole = part === undefined ? undefined : readText(file);
    const start = whole?.indexOf(String(part)) ?? 0;
    /** @type {Source} */
    const source = {
      file,
      isThirdParty,
      lineShift: start < 0 ? undefined : (whole ?? '').slice(0, start).split('\n').length - 1,
      text() {
        const written = text
          ? undefined
          : ((start < 0 ? part : whole) ?? contentOf() ?? readText(file));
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
    const mappings = this.#mappings;
    if (Number(mappings.at(mappings.count - 1)?.line) >= code.lineCount) return false;
    const [line, column] = [around.line - 1, around.column - 1];
    const first = Math.max(
      mappings.indexAt({ line, column: -1 }) + 1,
      mappings.indexAt({ line, column }) - CHECKED_MAPPINGS / 2,
    );
    let [checked, misfits] = [0, 0];
    for (
      let segment;
      checked < CHECKED_MAPPINGS && (segment = mappings.at(first + checked));
      checked++
    ) {
      const offset = code.offsetOf({ line: segment.line + 1, column: segment.column + 1 });
      const before = mappings.at(first + checked - 1);
      // Some tools map every character.
      const isOneOfRun = before?.line === segment.line && before.column === segment.column - 1;
      if (
        offset === undefined ||
        (!isOneOfRun &&
          WORD.test(code.text[offset] ?? '') &&
          WORD.test(code.text[offset - 1] ?? ''))
      )
        misfits++;
    }
    return misfits <= Math.max(1, checked * MAX_MISFIT_SHARE);
  }
}

module.exports = { SourceMap };
