'use strict';
// Reads the stack of the running code with the line of each call, which a profiler's stacks lack.
const { createHook, executionAsyncResource } = require('node:async_hooks');
const vm = require('node:vm');
const { OWN_FOLDER } = require('../../native/own-folder.js');
const { isLocalFile, toFile } = require('../../source/disk.js');

/** @typedef {import('../../types').Frame} Frame */
/**
 * @typedef {object} Stack Each list is innermost first.
 * @property {Frame[]} calls The functions that are running.
 * @property {Frame[]} waiting Those that `await` them.
 * @property {Frame[]} earlier Those that scheduled them, if async calls are followed.
 * @property {boolean} isCutOff The outermost calls are missing, or those that scheduled them.
 */
/** @typedef {{ calls: Frame[], isCutOff: boolean, before?: Scheduling }} Scheduling */

const MAX_FRAMES = 100;
const MAX_SCHEDULINGS = 100;

/**
 * A dev server such as Vite's compiles a file in memory and evaluates that, with the file's path as
 * its `sourceURL`. The lines of that text are not the file's, so they count as unknown.
 * @param {NodeJS.CallSite} callSite
 * @returns {Frame}
 */
function frameOf(callSite) {
  const functionName = callSite.getFunctionName() ?? '';
  const file = callSite.getFileName();
  if (file) {
    const [line, column] = [callSite.getLineNumber(), callSite.getColumnNumber()].map(Number);
    return { functionName, file, line, column };
  }
  const named = toFile(callSite.getScriptNameOrSourceURL() ?? '');
  return { functionName, file: named && isLocalFile(named) ? named : '', line: 0, column: 0 };
}

class StackReader {
  /**
   * In a context of its own, so that the program's `Error` stays as it is.
   * @type {() => NodeJS.CallSite[]}
   */
  #callSites = vm.runInNewContext(`
    Error.prepareStackTrace = (_, callSites) => callSites;
    Error.stackTraceLimit = ${MAX_FRAMES};
    () => new Error().stack`);
  /** @type {WeakMap<object, Scheduling>} By promise, timer or other async resource. */
  #schedulings = new WeakMap();
  #hook;

  /**
   * @param {{ followsAsync: boolean }} options Following async calls is costly, since it reads a
   *   stack for every promise.
   */
  constructor({ followsAsync }) {
    if (!followsAsync) return;
    this.#hook = createHook({
      init: (_id, _type, _trigger, resource) => {
        const { calls, isCutOff, before } = this.#readRunning();
        this.#schedulings.set(resource, { calls, isCutOff, before });
      },
    }).enable();
  }

  /**
   * The program's part of the current stack. It leaves out heapline's frames at both ends: those
   * that read the stack, and those of the hunt that makes the runs.
   * @returns {Scheduling & { waiting: Frame[] }}
   */
  #readRunning() {
    const callSites = this.#callSites();
    // Node gives a text in place of the frames while it is formatting another stack.
    if (!Array.isArray(callSites)) return { calls: [], waiting: [], isCutOff: true };
    /** @type {{ calls: Frame[], waiting: Frame[] }} */
    const frames = { calls: [], waiting: [] };
    let hasLeftHeapline = false;
    for (const callSite of callSites) {
      const frame = frameOf(callSite);
      const { file } = frame;
      const isOwn = toFile(file).startsWith(OWN_FOLDER);
      if (isOwn && hasLeftHeapline && !callSite.isAsync()) return { ...frames, isCutOff: false };
      if (isOwn || file === '' || file.startsWith('evalmachine.')) continue;
      hasLeftHeapline = true;
      frames[callSite.isAsync() ? 'waiting' : 'calls'].push(frame);
    }
    const before = this.#hook && this.#schedulings.get(executionAsyncResource());
    return { ...frames, isCutOff: callSites.length >= MAX_FRAMES, before };
  }

  /** @returns {Stack} */
  read() {
    const { before, ...stack } = this.#readRunning();
    /** @type {Frame[]} */
    const earlier = [];
    let scheduling = stack.isCutOff ? undefined : before;
    for (let count = 0; scheduling && !stack.isCutOff; scheduling = scheduling.before) {
      earlier.push(...scheduling.calls.filter(({ file }) => !file.startsWith('node:')));
      stack.isCutOff = scheduling.isCutOff || ++count >= MAX_SCHEDULINGS;
    }
    return { ...stack, earlier, isCutOff: stack.isCutOff || !this.#hook };
  }

  close() {
    this.#hook?.disable();
  }
}

module.exports = { StackReader };
