'use strict';
// The scripts behind one result. Every frame that leaves heapline passes through here. Each result
// has its own `Sources`, so that nothing is cached beyond its life, or across a rebuild.
const fs = require('node:fs');
const path = require('node:path');
const { codedError } = require('../errors.js');
const { is, toPath } = require('../options.js');
const { Budget } = require('./budget.js');
const { toFile } = require('./disk.js');
const { isUsersFrame } = require('./packages.js');

/** @typedef {import('../types').Frame} Frame */
/** @typedef {import('./script.js').Script} Script */
/**
 * A script's text as V8 has it, if that is known and is not what its file has.
 * @typedef {(script: string, written: string | undefined) => string | undefined} RunningCode
 */

const ANONYMOUS = '(anonymous)';
/** @type {[RegExp, string][]} How to get maps, by the folder of a framework's output. */
const HINTS = [
  [
    /[\\/]\.next[\\/]/,
    ' In Next, set experimental.serverSourceMaps, and keep .next where it was built.',
  ],
  [/[\\/]dist[\\/]server[\\/]/, ' In Astro, set vite.build.sourcemap.'],
  [/[\\/]build[\\/]server[\\/]/, " In React Router and SvelteKit, set Vite's build.sourcemap."],
  [/[\\/]dist[\\/][^\\/]+[\\/]server[\\/]/, ' In Angular, build with --source-map.'],
];
const SOURCE_RULES = {
  sourceMaps: is.either(is.boolean, is.either(is.path, is.listOf(is.path))),
};

/** @param {Frame} frame */
const frameKey = (frame) => `${frame.line}:${frame.column}:${frame.functionName}\n${frame.file}`;

/**
 * The `sourceMaps` option as absolute folders, or false.
 * @param {import('../types').SourceOptions['sourceMaps']} option
 */
function mapFolders(option = true) {
  if (typeof option === 'boolean') return option && [];
  return [option].flat().map((given) => {
    const folder = path.resolve(toPath(given));
    if (fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return folder;
    throw codedError(
      'UNREADABLE',
      `Expected a folder of source maps, but ${folder} is none. Name the folder that has the .map files.`,
    );
  });
}

class Sources {
  #folders;
  #runningCode;
  #loadersMap;
  budget = new Budget();
  /** @type {Map<string, Script>} */
  #scripts = new Map();
  /** @type {Map<string, Frame>} */
  #frames = new Map();
  /** @type {Map<string, string>} By file. */
  #notes = new Map();
  /** @type {Set<string>} The names that maps have given. */
  restoredNames = new Set();

  /**
   * @param {string[] | false} folders From mapFolders().
   * @param {RunningCode} [runningCode]
   * @param {(script: string) => object | undefined} [loadersMap] By default, this thread's.
   */
  constructor(folders, runningCode, loadersMap) {
    this.#loadersMap = loadersMap;
    this.#folders = folders;
    this.#runningCode = runningCode;
  }

  /** One for each script whose locations so far could not be mapped. */
  get notes() {
    return [...this.#notes.values()];
  }

  /**
   * One note at most, on the user's scripts that these places are in.
   * @param {(Frame | undefined)[]} shown
   */
  noteOn(shown) {
    const files = [
      ...new Set(shown.flatMap((place) => (place && isUsersFrame(place) ? place.file : []))),
    ].filter((file) => this.#notes.has(file));
    if (files.length === 0) return [];
    const others = files.length > 1 ? ` So are those of ${files.length - 1} more.` : '';
    const [, hint = ''] = HINTS.find(([folder]) => folder.test(files[0])) ?? [];
    return [`${this.#notes.get(files[0])}${others}${hint}`];
  }

  /**
   * Undefined for V8's and Node's own scripts.
   * @param {string} name
   */
  script(name) {
    if (name === '' || name.startsWith('node:')) return undefined;
    const file = toFile(name);
    if (!this.#scripts.has(file)) {
      /** @param {string} problem */
      const complain = (problem) => {
        if (!this.#notes.has(file))
          this.#notes.set(
            file,
            `The source map of ${file} ${problem}. Its locations are in the generated code.`,
          );
      };
      const { Script } = require('./script.js');
      const means = {
        folders: this.#folders,
        loadersMap: this.#loadersMap,
        budget: this.budget,
        complain,
      };
      this.#scripts.set(file, new Script(name, this.#runningCode, means));
    }
    return this.#scripts.get(file);
  }

  /**
   * @param {Frame} recorded
   * @returns {Frame}
   */
  frame = (recorded) => {
    const key = frameKey(recorded);
    const frame = this.#frames.get(key) ||
      (this.#folders && this.script(recorded.file)?.frameOf(recorded)) || {
        ...recorded,
        file: toFile(recorded.file),
      };
    this.#frames.set(key, frame);
    if (frame.functionName !== recorded.functionName) this.restoredNames.add(frame.functionName);
    return { ...frame, functionName: frame.functionName || ANONYMOUS };
  };
}

module.exports = { Sources, ANONYMOUS, SOURCE_RULES, frameKey, mapFolders };
