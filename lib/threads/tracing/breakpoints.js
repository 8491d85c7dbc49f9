'use strict';
// Calls back when this thread passes given places in its code. Each place gets a breakpoint whose
// condition makes the call and is never true, so the thread does not pause: a pause would wait for
// ever if some other session were attached.
const vm = require('node:vm');
const { toFile } = require('../../source/disk.js');
const { inspectorSession } = require('../inspector.js');

/** @typedef {import('../../source/source-text.js').Position} Position */
/**
 * A statement or a function's body.
 * @typedef {object} Point
 * @property {string} file
 * @property {number} length The length of the script that was parsed. A loaded script with the same
 *   name and another length gets no breakpoint.
 * @property {{ start: Position, end: Position }} range
 * @property {Position} at The breakpoint goes at the last possible position up to here, which is
 *   just before the statement stores anything.
 * @property {Position} bodyEnd The end of the function that it is in.
 * @property {string[]} values Variables that the callback is to get.
 * @property {string} [key] The variable that has the name of the property being set.
 * @property {boolean} [isOfHead] It sets the variable that has a chain's head. Its one value is a
 *   function that reads that.
 */
/** @typedef {Point & { enter: (values: unknown[], key: unknown) => void, leave: () => void }} WatchedPoint */

/** A global variable, in each context whose code has a breakpoint. */
const CALLBACKS = '__heaplineBreakpoints';
/** The symbol under which the callbacks are put on `node:inspector`, which all contexts share. */
const SHARED = 'heapline.breakpoints';
const BRANCHES = 100;

/**
 * The session is this thread's own, so it answers at once.
 * @param {string} method
 * @param {object} [params]
 * @returns {any} Undefined if it failed.
 */
function send(method, params) {
  let answer;
  inspectorSession()?.post(
    method,
    params,
    (error, result) => (answer = error ? undefined : result),
  );
  return answer;
}

/**
 * Switching the debugger off discards V8's counts of the blocks that ran. V8 does not say whether
 * anyone collects them, but it then compiles counters into branches that it would otherwise drop.
 */
function isMeasuringCoverage() {
  const branches = 'if (false);'.repeat(BRANCHES);
  // A text that V8 has seen before would get the old code from its cache.
  const sizeOf = (/** @type {string} */ code) =>
    new vm.Script(`${code} // ${process.hrtime.bigint()}`).createCachedData().length;
  return sizeOf(branches) - sizeOf(' '.repeat(branches.length)) > BRANCHES;
}

/** @type {(a: Position, b: Position) => boolean} */
const isBefore = (a, b) => a.line < b.line || (a.line === b.line && a.column < b.column);

class Breakpoints {
  /** @type {import('node:inspector').Debugger.ScriptParsedEventDataType[]} */
  #scripts = [];
  /** @type {Set<number>} */
  #contexts = new Set();
  #isEnabled = false;

  /** @param {WatchedPoint[]} points */
  set(points) {
    const session = inspectorSession();
    if (!session || points.length === 0 || isMeasuringCoverage()) return;
    this.#enable(session);
    /** @type {any} */ (require('node:inspector'))[Symbol.for(SHARED)] = points;
    /** @type {Map<string, string[]>} V8 takes one breakpoint for each place. */
    const callsByPlace = new Map();
    points.forEach((point, index) => {
      for (const script of this.#scriptsOf(point)) {
        this.#shareWith(script.executionContextId);
        const { enter, leave } = this.#placesOf(point, script.scriptId);
        const callback = `${CALLBACKS}[${index}]`;
        for (const place of leave)
          callsByPlace.set(place, [`${callback}.leave()`, ...(callsByPlace.get(place) ?? [])]);
        for (const place of enter)
          callsByPlace.set(place, [
            ...(callsByPlace.get(place) ?? []),
            `${callback}.enter([${point.values}], ${point.key})`,
          ]);
      }
    });
    for (const [place, calls] of callsByPlace)
      send('Debugger.setBreakpoint', { location: JSON.parse(place), condition: `${calls},false` });
  }

  /** @param {import('node:inspector').Session} session */
  #enable(session) {
    /** @param {{ params: import('node:inspector').Debugger.ScriptParsedEventDataType }} event */
    const note = ({ params }) => this.#scripts.push(params);
    session.on('Debugger.scriptParsed', note);
    this.#isEnabled = true;
    send('Debugger.enable');
    session.off('Debugger.scriptParsed', note);
    // The program may have a `debugger` statement.
    send('Debugger.setSkipAllPauses', { skip: true });
  }

  /** @param {Point} point */
  #scriptsOf({ file, length }) {
    return this.#scripts.filter(
      (script) => script.length === length && script.startLine === 0 && toFile(script.url) === file,
    );
  }

  /** @param {number} contextId */
  #shareWith(contextId) {
    if (this.#contexts.has(contextId)) return;
    this.#contexts.add(contextId);
    const value = `require('node:inspector')[Symbol.for('${SHARED}')]`;
    send('Runtime.evaluate', {
      expression: `void Object.defineProperty(this, '${CALLBACKS}', { value: ${value}, configurable: true })`,
      includeCommandLineAPI: true,
      contextId,
    });
  }

  /**
   * The positions for a point's breakpoints: `enter` just before its statement takes effect, and
   * `leave` at the next statement and at each return.
   * @param {Point} point
   * @param {string} scriptId
   */
  #placesOf({ range, at, bodyEnd }, scriptId) {
    /** @param {Position} position */
    const locationOf = ({ line, column }) => ({
      scriptId,
      lineNumber: line - 1,
      columnNumber: column - 1,
    });
    /** @type {{ lineNumber: number, columnNumber: number, type?: string }[]} */
    const locations =
      send('Debugger.getPossibleBreakpoints', {
        start: locationOf(range.start),
        end: locationOf({ ...bodyEnd, column: bodyEnd.column + 1 }),
        restrictToFunction: true,
      })?.locations ?? [];
    const places = locations.map(({ lineNumber, columnNumber, type }) => ({
      line: lineNumber + 1,
      column: columnNumber + 1,
      isReturn: type === 'return',
    }));
    const enter = places.findLast((place) => !isBefore(at, place)) ?? places[0];
    if (!enter || !isBefore(enter, range.end)) return { enter: [], leave: [] };
    const next = places.find((place) => !isBefore(place, range.end));
    const leave = places.filter((place) => place !== enter && (place === next || place.isReturn));
    /** @param {Position} place */
    const spell = (place) => JSON.stringify(locationOf(place));
    return { enter: [spell(enter)], leave: leave.map(spell) };
  }

  close() {
    if (!this.#isEnabled) return;
    send('Debugger.disable');
    for (const contextId of this.#contexts)
      send('Runtime.evaluate', { expression: `delete this.${CALLBACKS}`, contextId });
    Reflect.deleteProperty(require('node:inspector'), Symbol.for(SHARED));
  }
}

module.exports = { Breakpoints };
