'use strict';
// A program's objects and variables as far as a census has their numbers. It stands in for
// lib/explain/bounds/live-objects.js where there is no debugger to ask.

/** @typedef {import('./live-objects.js').Value} Value */
/**
 * By id. See src/core/analysis/holders/numbers_around.h.
 * @typedef {Record<string, { numbers: Record<string, string>, links: Record<string, number>, outerScope?: number }>} Numbers
 */

class CensusObjects {
  /** @type {Numbers} */
  numbers = {};

  /** @param {(code: import('../../source/calls.js').Code) => boolean} hasRun */
  constructor(hasRun) {
    /** @param {import('../../source/calls.js').Code} code */
    this.hasRun = async (code) => hasRun(code);
  }

  /** @type {(id: number) => Promise<Value>} */
  withId = async (id) => (id in this.numbers ? { objectId: String(id) } : undefined);

  /** @type {(object: Value, key: Value) => Promise<Value>} */
  async property(object, key) {
    if (typeof object !== 'object' || typeof key !== 'string') return undefined;
    const { numbers, links } = this.numbers[object.objectId];
    if (Object.hasOwn(numbers, key)) return Number(numbers[key]);
    return Object.hasOwn(links, key) ? this.withId(links[key]) : undefined;
  }

  /** @type {(closure: Value, name: string) => Promise<Value>} */
  async variable(closure, name) {
    const outer = typeof closure === 'object' && this.numbers[closure.objectId].outerScope;
    const scope = outer && (await this.withId(outer));
    return scope ? ((await this.property(scope, name)) ?? this.variable(scope, name)) : undefined;
  }

  /** @returns {Promise<Value>} No code can run on them. */
  async apply() {
    return undefined;
  }
}

module.exports = { CensusObjects };
