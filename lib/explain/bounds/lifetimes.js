'use strict';
// Finds how long a holder's entries are meant to live: until a pending timer drops them, or until
// code that looks at the clock does.
const { resultsOf } = require('../../source/approaches.js');
const { search } = require('../../source/changes.js');
const { calledName, enclosingFunction, isFunction, keyOf } = require('../../source/syntax.js');
const { eventOrDelayOf, kindOf } = require('../../source/structures.js');
const { BOUNDS } = require('../../verdict/policy.js');
const { firesOnce, removesSomething, willCall } = require('./timers.js');

/** @typedef {import('../../source/syntax.js').AstNode} AstNode */
/** @typedef {import('../../source/calls.js').Code} Code */
/** @typedef {import('../../source/approaches.js').Approach} Approach */
/** @typedef {import('./holder-code.js').HolderCode} HolderCode */
/** @typedef {import('./timers.js').Timers & { comeWithWork: boolean }} Timers */
/** @typedef {import('../../verdict/looks').Lifetime} Lifetime */

const STEP_MS = 1000;

/** @param {Timers} timers */
const longestDelay = ({ delays }) => delays.reduce((a, b) => Math.max(a, b));

/**
 * Runs in the thread under test.
 * @param {any} holder
 */
function newestEntry(holder) {
  let newest;
  if (Array.isArray(holder)) newest = holder[holder.length - 1];
  // Copying the entries would take memory that grows with the holder.
  else if (typeof holder.values === 'function') for (const one of holder.values()) newest = one;
  else for (const key in holder) newest = holder[key];
  return Array.isArray(newest) ? newest[newest.length - 1] : newest;
}

/**
 * Whether a test only asks if there is anything to drop, as `if (queue.length === 0) return` does.
 * @param {AstNode} test
 * @returns {boolean}
 */
const asksIfEmpty = (test) =>
  /^(length|size)$/.test(String(keyOf(test))) ||
  (test.operator === '!' && asksIfEmpty(test.argument)) ||
  (test.right?.value === 0 && asksIfEmpty(test.left));

/**
 * In `list = list.filter(…)`, the callback decides what is dropped.
 * @param {HolderCode['changes'][0]} change
 * @returns {Code[]}
 */
function filterOf({ script, node }) {
  const callback = node.right && calledName(node.right) === 'filter' && node.right.arguments[0];
  if (!callback) return [];
  return isFunction(callback)
    ? resultsOf({ script, node: callback })
    : [{ script, node: callback }];
}

class Lifetimes {
  #live;
  #values;
  #code;
  #elapsedMs;
  /** Reading takes time, and the newest entry ages meanwhile. */
  #sinceWorkMs = () => 0;
  /** @type {Map<AstNode, number | undefined>} By test. */
  #ages = new Map();
  /** @type {Promise<import('./live-objects.js').Value> | undefined} */
  #newest;

  /**
   * @param {import('./live-objects.js').Objects} live
   * @param {import('./expression-values.js').ExpressionValues} values
   * @param {HolderCode} code
   * @param {number} elapsedMs Since the hunt began.
   */
  constructor(live, values, code, elapsedMs) {
    this.#live = live;
    this.#values = values;
    this.#code = code;
    this.#elapsedMs = elapsedMs;
  }

  get #removals() {
    return this.#code.changes.filter(({ effect }) => effect !== 'adds');
  }

  /** The functions that lead to a removal. */
  get removers() {
    return this.#removals.flatMap(({ approaches }) => approaches.map(({ from }) => from));
  }

  get mayHaveOne() {
    return this.#removals.length > 0 || kindOf(this.#code.row) === 'timer';
  }

  /**
   * A value for an operand that cannot be read, such as `entry.createdAt` in a sweep. It is taken
   * from the holder's newest entry. An operand such as `Number(key)` or `+key` is taken to be the
   * last key of a dictionary whose keys are times.
   * @param {AstNode} operand
   */
  async #ofNewest(operand) {
    const holder = await this.#live.withId(this.#code.row.holderId);
    if (operand.callee?.name === 'Number' || operand.operator === '+')
      return Number(await this.#live.apply(holder, (times) => Object.keys(times).pop()));
    const newest = await (this.#newest ??= this.#live.apply(holder, newestEntry));
    const value =
      typeof newest === 'object'
        ? await this.#live.property(newest, keyOf(operand) ?? operand.name)
        : newest;
    return Number(
      typeof value === 'object' ? await this.#live.apply(value, (date) => +date) : value,
    );
  }

  /**
   * What the code that makes an entry puts into the operand's field, as in `expires: Date.now() + TTL`.
   * @param {AstNode} operand
   * @param {number} now
   */
  async #asMade(operand, now) {
    const name = String(keyOf(operand) ?? operand.name);
    const isField = (/** @type {AstNode} */ node) =>
      node.type === 'Property' && node.parent.type === 'ObjectExpression' && keyOf(node) === name;
    const { changes, scripts, sources } = this.#code;
    const fields = sources.budget.aside('bounds', () => search(scripts, name, isField));
    const beside = fields.filter(({ node }) =>
      changes.some(
        (change) =>
          change.effect === 'adds' && enclosingFunction(change.node) === enclosingFunction(node),
      ),
    );
    const [field] = [beside, fields].find(({ length }) => length === 1) ?? [];
    return field
      ? this.#values.numberOf({ ...field, node: field.node.value }, { clock: () => now })
      : NaN;
  }

  /**
   * How long it takes until a comparison with the clock comes out the other way.
   * @param {Code} comparison
   * @returns {Promise<number | undefined>} Undefined if it has no clock, and NaN if it cannot be
   *   read.
   */
  async #timeToFlip({ script, node }) {
    /** @type {number | undefined} */
    let now;
    let isOfEntry = false;
    /** @type {(aheadMs: number, unknown: (operand: AstNode) => Promise<number>) => Promise<number>} */
    const gap = async (aheadMs, unknown) => {
      const assumptions = {
        clock: (/** @type {number} */ ms) => (now ??= ms - this.#sinceWorkMs()) + aheadMs,
        unknown,
      };
      const side = (/** @type {AstNode} */ part) =>
        this.#values.numberOf({ script, node: part }, assumptions);
      return (await side(node.left)) - (await side(node.right));
    };
    await gap(0, async () => 0);
    if (now === undefined) return undefined;
    /** @param {AstNode} operand */
    const ofEntry = async (operand) => {
      isOfEntry = true;
      const newest = await this.#ofNewest(operand);
      const value = Number.isNaN(newest) ? await this.#asMade(operand, Number(now)) : newest;
      // What is subtracted from the time is when the entry was made.
      return Number.isNaN(value) &&
        operand.parent.operator === '-' &&
        operand.parent.right === operand
        ? Number(now)
        : value;
    };
    const [present, later] = [await gap(0, ofEntry), await gap(STEP_MS, ofEntry)];
    // A time that is not the newest entry's may have been running since the hunt began.
    return Math.max(0, (STEP_MS * present) / (present - later)) + (isOfEntry ? 0 : this.#elapsedMs);
  }

  /** @param {Code} test */
  async #ageIn(test) {
    if (!this.#ages.has(test.node)) {
      const ages = [];
      for (const comparison of this.#code.approaches.comparisonsIn(test))
        ages.push(await this.#timeToFlip(comparison));
      const known = ages.filter((age) => age !== undefined);
      const read = known.filter((age) => age > 0 && age < Infinity);
      // A comparison that holds no entry back says nothing about one that could not be read.
      this.#ages.set(
        test.node,
        known.length > 0 ? Math.max(...(read.length > 0 ? read : known)) : undefined,
      );
    }
    return this.#ages.get(test.node);
  }

  /**
   * Whether a test looks at the clock. The answer is valid only after `shortest()` has run.
   * @param {Code} test
   */
  isByAge = ({ node }) => this.#ages.get(node) !== undefined;

  /**
   * @param {HolderCode['changes'][0]} change
   * @param {Approach} approach
   * @param {Timers[]} pending
   * @returns {Promise<Lifetime | undefined>}
   */
  async #lifetimeBy(change, { from, conditions, isInLoop }, pending) {
    const tests = [...filterOf(change), ...conditions];
    /** @type {(number | undefined)[]} */
    const ages = [];
    for (const test of tests) ages.push(await this.#ageIn(test));
    const known = ages.filter((age) => age !== undefined);
    const ageMs = Math.max(0, ...known.filter(Number.isFinite));
    const dropsAll = isInLoop || change.effect === 'empties';
    const timers = pending.find((some) => willCall(some, from));
    if (!timers) {
      // Without a timer, only a sweep over all entries counts. Code that expires an entry when its
      // key is next asked for never drops the keys that nobody asks for again.
      const sweeps = dropsAll && known.length > 0 && known.every(Number.isFinite);
      const { script, node } = tests[ages.findIndex((age) => age !== undefined)] ?? {};
      return sweeps && (await this.#live.hasRun({ script, node: enclosingFunction(node) }))
        ? { ms: ageMs * this.#generations(change), periodMs: ageMs, isSure: true }
        : undefined;
    }
    if (timers.comeWithWork && !timers.repeats) return { ms: longestDelay(timers), isSure: true };
    const isPlain = tests.every(
      ({ node }, at) =>
        Number.isFinite(ages[at]) ||
        asksIfEmpty(node) ||
        (known.length > 0 && ages[at] === undefined),
    );
    return {
      ms: longestDelay(timers) * this.#generations(change) + ageMs,
      periodMs: Math.max(longestDelay(timers), ageMs),
      isSure: dropsAll && isPlain,
    };
  }

  /**
   * How many periods an entry survives: two if the code moves entries to a second container before
   * it drops them, as in `previous = current`, and otherwise one.
   * @param {HolderCode['changes'][0]} change
   */
  #generations(change) {
    const isMoved = this.#code.uses.some(
      ({ node }) =>
        (node.parent.right === node || node.parent.parent.right === node.parent) &&
        enclosingFunction(node) === enclosingFunction(change.node) &&
        (node.parent.operator === '=' || node.parent.type === 'ArrayExpression'),
    );
    return isMoved ||
      (/^(Identifier|MemberExpression|ArrayExpression)$/.test(change.node.right?.type) &&
        change.node.right.elements?.length !== 0)
      ? 2
      : 1;
  }

  /**
   * @param {Timers[]} pending
   * @returns {Lifetime | undefined} Of a list of timers.
   */
  #ofTimers(pending) {
    const delay = Number(eventOrDelayOf(this.#code.row.holder));
    const growing = pending.filter(({ comeWithWork, delays }) =>
      Number.isNaN(delay) ? comeWithWork : delays.includes(delay),
    );
    // Where some come with the work, others of the same delay are not what grows.
    const some = growing.some(({ comeWithWork }) => comeWithWork)
      ? growing.filter(({ comeWithWork }) => comeWithWork)
      : growing;
    if (some.length === 0 || some.some(({ repeats }) => repeats)) return undefined;
    // Node's lists for all delays are one holder, which is named after the heaviest.
    const others = pending
      .flatMap(({ comeWithWork, repeats, delays }) => (comeWithWork && !repeats ? delays : []))
      .filter((ms) => ms <= BOUNDS.shortLifetimeMs);
    return {
      ms: Math.max(delay || Math.max(...some.map(longestDelay)), ...others),
      isSure: some.every((timers) => firesOnce(timers, this.#code)),
    };
  }

  /**
   * Entries that each have a timer may be dropped by it in a way that cannot be followed, as by an
   * event.
   * @param {Timers[]} pending
   * @returns {Lifetime | undefined}
   */
  #ofKeptTimers(pending) {
    const own = pending.filter(({ comeWithWork, repeats }) => comeWithWork && !repeats);
    if (own.length === 0 || this.#removals.length === 0 || this.#code.row.itemClass !== 'Timeout')
      return undefined;
    return {
      ms: Math.max(...own.map(longestDelay)),
      isSure: own.every((timers) => removesSomething(timers, this.#code)),
    };
  }

  /**
   * @param {Timers[]} pending
   * @param {() => number} sinceWorkMs
   * @returns {Promise<Lifetime | undefined>} A sure one, if there is any.
   */
  async shortest(pending, sinceWorkMs) {
    this.#sinceWorkMs = sinceWorkMs;
    if (kindOf(this.#code.row) === 'timer') return this.#ofTimers(pending);
    const found = [this.#ofKeptTimers(pending)];
    for (const change of this.#removals) {
      // What a timer calls runs no more often than the timer does.
      const timed = change.approaches.filter(({ from }) =>
        pending.some((some) => willCall(some, from)),
      );
      for (const approach of timed.length > 0 ? timed : change.approaches)
        found.push(await this.#lifetimeBy(change, approach, pending));
    }
    return found
      .flatMap((one) => one ?? [])
      .sort((a, b) => Number(b.isSure) - Number(a.isSure) || a.ms - b.ms)[0];
  }
}

module.exports = { Lifetimes };
