'use strict';
// Finds a limit in a holder's code: a comparison that guards the adding or the dropping of entries,
// and whose one side is moving toward the other.
const { calledName, enclosingFunction, ownNodes } = require('../../source/syntax.js');
const { textOf } = require('../../source/changes.js');
const { BOUNDS } = require('../../verdict/policy.js');

/** @typedef {import('../../source/syntax.js').AstNode} AstNode */
/** @typedef {import('./holder-code.js').HolderCode} HolderCode */
/** @typedef {import('../../verdict/looks').CountLimit} CountLimit */
/**
 * Two expressions that are compared. With `isLength`, the left one is a container whose length
 * counts. With `wraps`, the count starts anew at each multiple of the right one.
 * @typedef {{ script: import('../../source/script.js').Script, left: AstNode, right: AstNode, isLength?: boolean, wraps?: boolean }} Comparison
 */

/** @type {(outer: AstNode | undefined, inner: AstNode) => boolean} */
const contains = (outer, inner) => outer?.start <= inner.start && inner.end <= outer.end;

/**
 * @param {import('../../source/calls.js').Code} comparison
 * @returns {Comparison}
 */
function comparisonOf({ script, node }) {
  const { left, right, operator } =
    [node.left, node.right].find((side) => side.operator === '%') ?? node;
  return { script, left, right, wraps: operator === '%' };
}

/**
 * A limit that needs no condition: `list.slice(-MAX)`, `list.splice(0, list.length - MAX)`, or a
 * ring's `list[next % MAX]`.
 * @param {HolderCode['changes'][0]} change
 * @returns {Comparison[]}
 */
function builtInComparisons({ script, node, use, effect }) {
  if (effect === 'adds') {
    const index = node.left?.computed && node.left.property;
    if (!index) return [];
    const steps = ownNodes(enclosingFunction(node)).filter(
      (one) =>
        one.operator === '=' &&
        textOf({ script, node: one.left }) === textOf({ script, node: index }),
    );
    return [index, ...steps.map((step) => step.right)]
      .filter((one) => one.operator === '%')
      .map(({ right }) => ({ script, left: use, right, isLength: true }));
  }
  const call = node.right ?? node;
  const isCut = /^(slice|splice|substring|substr|min)$/.test(String(calledName(call)));
  return (isCut ? call.arguments : []).map((/** @type {AstNode} */ size) =>
    size.operator === '-' && size.left
      ? { script, left: size.left, right: size.right }
      : { script, left: use, right: size.argument ?? size, isLength: true },
  );
}

/** @typedef {{ count: number, limit: number }} Reading */

/**
 * How much more work takes a count to its limit.
 * @param {Reading[]} readings Two or more.
 * @param {number} span The work between the last two.
 * @param {boolean} [wraps]
 * @returns {CountLimit | undefined}
 */
function projectLimit(readings, span, wraps) {
  // The code may have the limit on either side.
  const sided = readings.every((one) => one.count === readings[0].count)
    ? readings.map((one) => ({ count: one.limit, limit: one.count }))
    : readings;
  const [before, { count, limit }] = sided.slice(-2);
  const { minLimit, nearShare } = BOUNDS.reached;
  if (Math.max(limit, wraps ? 0 : before.count) < minLimit) return undefined;
  /** @type {(earlier: Reading, later: Reading) => boolean} */
  const wasEmptied = (earlier, later) =>
    earlier.count > limit / 2 && earlier.count <= limit && later.count < earlier.count / 2;
  const hasArrived =
    wasEmptied(before, { count, limit }) || Math.abs(limit - count) <= nearShare * limit;
  if (limit >= minLimit && !wraps && hasArrived)
    return {
      limit,
      spanLeft: 0,
      ...(before.count < (1 - nearShare) * limit && { isJustReached: true }),
    };
  const moves = sided
    .slice(1)
    .map((one, at) => one.count - one.limit - (sided[at].count - sided[at].limit));
  const pace = moves[moves.length - 1] / span;
  // A count of what is in flight goes up and down.
  if (moves.some((move, at) => move * pace < 0 && !wasEmptied(sided[at], sided[at + 1])))
    return undefined;
  const spanLeft = (wraps ? limit - (count % limit) : limit - count) / pace;
  const lapSpan = Math.max(spanLeft, Math.abs(limit / pace));
  return spanLeft > 0 && spanLeft < Infinity ? { limit, spanLeft, lapSpan, wraps } : undefined;
}

class Limits {
  #live;
  #values;
  /** For each change and each approach to it: each condition's comparisons. */
  #changes;
  /** @type {Map<Comparison, Reading[]>} */
  #readings = new Map();

  /**
   * @param {import('./live-objects.js').Objects} live
   * @param {import('./expression-values.js').ExpressionValues} values
   * @param {HolderCode} code
   */
  constructor(live, values, { changes, approaches }) {
    this.#live = live;
    this.#values = values;
    /** @type {Map<AstNode, Comparison[]>} */
    const byTest = new Map();
    /** @param {import('../../source/approaches.js').Condition} test */
    const comparisonsOf = (test) => {
      if (!byTest.has(test.node))
        byTest.set(test.node, approaches.comparisonsIn(test).map(comparisonOf));
      return byTest.get(test.node) ?? [];
    };
    this.#changes = changes.map((change) => {
      const builtIn = builtInComparisons(change);
      /** @param {import('../../source/approaches.js').Condition} test */
      const decides = ({ script, otherwise }) =>
        change.effect !== 'adds' ||
        !changes.some(
          (other) =>
            other.effect === 'adds' && other.script === script && contains(otherwise, other.node),
        );
      const ways = change.approaches.map(({ conditions }) => [
        builtIn,
        ...conditions.filter(decides).map(comparisonsOf),
      ]);
      return { change, ways };
    });
    for (const comparison of this.#changes.flatMap(({ ways }) => ways.flat(2)))
      if (!(comparison.left.raw && comparison.right.raw)) this.#readings.set(comparison, []);
  }

  get hasComparisons() {
    return this.#readings.size > 0;
  }

  /** Whether any comparison could be of a count with its limit. Most are with a word or a small number. */
  get mayHaveOne() {
    const isSmall = (/** @type {AstNode} */ { type, value, operator, name, argument }) =>
      operator === 'typeof' ||
      operator === 'void' ||
      name === 'undefined' ||
      argument?.type === 'Literal' ||
      (type === 'Literal' && !(value >= BOUNDS.reached.minLimit));
    return [...this.#readings.keys()].some(({ left, right }) => !isSmall(left) && !isSmall(right));
  }

  /** Reads every comparison, and forgets those that are not two numbers. */
  async read(values = this.#values) {
    for (const [comparison, readings] of this.#readings) {
      const { script, left, right, isLength } = comparison;
      // A term of a sum that cannot be read counts as 0, like the new entry's `size` in
      // `total + size > MAX`.
      /** @param {AstNode} operand */
      const unknown = async ({ parent }) => (/^[+-]$/.test(parent.operator) ? 0 : NaN);
      const count = isLength
        ? Number(await this.#live.property(await values.of({ script, node: left }), 'length'))
        : await values.numberOf({ script, node: left }, { unknown });
      const limit = await values.numberOf({ script, node: right }, { unknown });
      if (Number.isFinite(count - limit)) readings.push({ count, limit });
      else this.#readings.delete(comparison);
    }
  }

  /**
   * @param {Comparison} comparison
   * @param {number} span The work between the last two readings.
   * @returns {Promise<CountLimit[]>}
   */
  async #limitOf(comparison, span) {
    const readings = this.#readings.get(comparison) ?? [];
    const limit = readings.length > 1 && projectLimit(readings, span, comparison.wraps);
    if (!limit) return [];
    // A limit counts only if its function has run. Eviction that is never called is a common bug.
    if (
      !(await this.#live.hasRun({
        script: comparison.script,
        node: enclosingFunction(comparison.left),
      }))
    )
      return [];
    return [limit];
  }

  /**
   * @param {number} span The work between the last two readings.
   * @param {(test: import('../../source/approaches.js').Condition) => boolean} isByAge
   * @returns {Promise<CountLimit | undefined>} The nearest.
   */
  async nearest(span, isByAge) {
    /** @type {(limits: CountLimit[]) => CountLimit[]} */
    const nearestFirst = (limits) => limits.sort((a, b) => a.spanLeft - b.spanLeft);
    /** @type {CountLimit[]} */
    const found = [];
    /** @type {(CountLimit | undefined)[]} */
    const ofAdding = [];
    for (const { change, ways } of this.#changes) {
      /** @type {CountLimit[]} */
      const limits = [];
      for (const [at, way] of ways.entries()) {
        // A count that only decides when to look for old entries is no limit.
        const ageAt =
          change.effect === 'adds' ? -1 : change.approaches[at].conditions.findIndex(isByAge);
        if (ageAt === 0) continue;
        const met = [];
        // The way starts with the change's own comparisons, and then has each condition's, innermost
        // first.
        for (const comparisons of ageAt < 0 ? way : way.slice(0, ageAt + 1)) {
          const each = [];
          for (const comparison of comparisons)
            each.push(...(await this.#limitOf(comparison, span)));
          met.push(...nearestFirst(each).slice(0, 1));
        }
        // Every condition on the way has to be met.
        limits.push(...nearestFirst(met).slice(-1));
      }
      if (change.effect !== 'adds') found.push(...limits);
      else if (limits.length > 0 || (await this.#live.hasRun(change.approaches[0].from)))
        ofAdding.push(nearestFirst(limits)[0]);
    }
    // A limit on adding counts only if every statement that adds, and that has run, has one.
    if (!ofAdding.includes(undefined))
      found.push(...nearestFirst(ofAdding.flatMap((one) => one ?? [])).slice(-1));
    // A count that starts over may only say when to tidy up.
    return nearestFirst(found).find(({ wraps }) => !wraps) ?? found[0];
  }
}

module.exports = { Limits, projectLimit };
