'use strict';
// Reads the program's own objects and variables through the inspector. V8 refuses to run any getter
// or proxy that has a side effect, so nothing changes. Whatever cannot be read is undefined.
const { toFile } = require('../../source/disk.js');
const { expressionFor } = require('../../threads/inspector.js');

/** @typedef {{ objectId: string }} Remote */
/** @typedef {Remote | number | string | boolean | undefined} Value */
/**
 * What a limit is read from.
 * @typedef {Pick<LiveObjects, 'withId' | 'property' | 'variable' | 'apply' | 'hasRun'>} Objects
 */

const objectGroup = 'heapline-bounds';

/**
 * @param {import('node:inspector').Runtime.RemoteObject} [remote]
 * @returns {Value}
 */
function toValue(remote) {
  if (remote?.objectId) return { objectId: remote.objectId };
  return remote?.unserializableValue
    ? Number(remote.unserializableValue)
    : (remote?.value ?? undefined);
}

class LiveObjects {
  #thread;
  /** @type {Map<number, Value>} A cache, since finding an object by its id can walk the heap. */
  #byId = new Map();
  /** @type {Set<string> | undefined} */
  #functionsThatRan;

  /** @param {import('../../threads/thread').Thread} thread */
  constructor(thread) {
    this.#thread = thread;
  }

  /** @type {(method: string, params: object) => Promise<any>} */
  #ask = (method, params) => this.#thread.post(method, params).catch(() => undefined);

  /** @param {number} id As in the last snapshot. */
  async withId(id) {
    if (!this.#byId.has(id))
      this.#byId.set(id, await this.evaluate(expressionFor('valueWithId', [id])));
    return this.#byId.get(id);
  }

  /** @param {string} expression It can use `require`. */
  async evaluate(expression) {
    const params = { expression, includeCommandLineAPI: true, objectGroup };
    return toValue((await this.#ask('Runtime.evaluate', params))?.result);
  }

  /**
   * @param {Value} object
   * @param {(object: any, argument: any) => unknown} read Runs in the object's thread, so it can
   *   use nothing from around it.
   * @param {Value} [argument]
   * @param {boolean} [throwOnSideEffect] The check is slow, and needless on Node's and V8's own
   *   objects.
   */
  async apply(object, read, argument, throwOnSideEffect = true) {
    if (typeof object !== 'object') return undefined;
    const answer = await this.#ask('Runtime.callFunctionOn', {
      ...object,
      functionDeclaration: String(read),
      arguments: [object, typeof argument === 'object' ? argument : { value: argument }],
      throwOnSideEffect,
      silent: true,
    });
    return answer?.exceptionDetails ? undefined : toValue(answer?.result);
  }

  /**
   * With private fields and V8's own, such as `[[Scopes]]`.
   * @param {Value} object
   * @returns {Promise<Map<string, Value>>}
   */
  async #fieldsOf(object) {
    const answer =
      typeof object === 'object' &&
      (await this.#ask('Runtime.getProperties', { ...object, ownProperties: true }));
    const { result = [], privateProperties = [], internalProperties = [] } = answer || {};
    return new Map(
      [...result, ...privateProperties, ...internalProperties].map(({ name, value }) => [
        name,
        toValue(value),
      ]),
    );
  }

  /** @type {(object: Value, key: Value) => Promise<Value>} */
  async property(object, key) {
    if (typeof object === 'string') return key === 'length' ? object.length : undefined;
    if (typeof key === 'string' && key.startsWith('#'))
      return (await this.#fieldsOf(object)).get(key);
    return key === undefined ? undefined : this.apply(object, (of, name) => of[name], key);
  }

  /**
   * @param {Value} closure
   * @param {string} name Of a variable that it can see.
   */
  async variable(closure, name) {
    const scopes = await this.#fieldsOf((await this.#fieldsOf(closure)).get('[[Scopes]]'));
    // The last is the global object.
    for (const scope of [...scopes].filter(([key]) => /^\d/.test(key)).slice(0, -1)) {
      const value = await this.apply(scope[1], (of, key) => of.object[key], name, false);
      if (value !== undefined) return value;
    }
    return undefined;
  }

  /** @param {import('../../source/calls.js').Code} code A function. */
  async hasRun({ script, node }) {
    if (!this.#functionsThatRan) {
      /** @type {import('node:inspector').Profiler.ScriptCoverage[]} */
      const scripts = (await this.#ask('Profiler.getBestEffortCoverage', {}))?.result ?? [];
      this.#functionsThatRan = new Set(
        scripts.flatMap(({ url, functions }) =>
          functions
            .filter(
              ({ ranges: [{ count, startOffset }], functionName }) =>
                count > 0 && (startOffset > 0 || functionName),
            )
            .map(({ ranges }) => `${ranges[0].endOffset} ${toFile(url)}`),
        ),
      );
    }
    return this.#functionsThatRan.has(`${node.end} ${script.file}`);
  }

  /** The inspector keeps every object that was read alive until this is called. */
  release() {
    return this.#ask('Runtime.releaseObjectGroup', { objectGroup });
  }
}

module.exports = { LiveObjects };
