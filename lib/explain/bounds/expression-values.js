'use strict';
// What an expression in a holder's code comes to right now, such as `this.size` or `MAX - 1`.
// Nothing of the program is run: its variables and fields are read, and the arithmetic is done
// here.
const { resultsOf } = require('../../source/approaches.js');
const { targetOf } = require('../../source/calls.js');
const { calledName, keyOf } = require('../../source/syntax.js');

/** @typedef {import('../../source/syntax.js').AstNode} AstNode */
/** @typedef {import('../../source/calls.js').Code} Code */
/** @typedef {import('./live-objects.js').Value} Value */
/**
 * Values that the caller supplies. `clock` is given a clock's real reading, and returns the time to
 * use instead. `unknown` gives a value for an operand that cannot be read.
 * @typedef {{ clock?: (nowMs: number) => number, unknown?: (operand: AstNode) => Promise<number> }} Assumptions
 */

/** @type {Record<string, (a: number, b: number) => number>} */
const ARITHMETIC = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '%': (a, b) => a % b,
  '**': (a, b) => a ** b,
  '<<': (a, b) => a << b,
};
const MAX_DEPTH = 12;
/**
 * Bounds the work. A cache's code takes some hundreds of steps, but in a program as large as a
 * compiler the expressions lead on almost without end.
 */
const MAX_STEPS = 100_000;

/**
 * A `now()` that the program does not define is the platform's: that of `Date`, or else the monotonic one.
 * @param {import('../../source/sources.js').Sources} sources
 * @param {Code} code
 * @returns {number | undefined} The time, if the expression asks a clock for it.
 */
function clockReading(sources, code) {
  const { type, callee, arguments: given } = code.node;
  if (!callee || given.length > 0) return undefined;
  if (type === 'NewExpression') return callee.name === 'Date' ? Date.now() : undefined;
  if (keyOf(callee) === 'getTime') return clockReading(sources, { ...code, node: callee.object });
  if (keyOf(callee) !== 'now') return undefined;
  if (callee.object.name === 'Date') return Date.now();
  return targetOf(sources, code) ? undefined : performance.now();
}

class ExpressionValues {
  #live;
  #sources;
  #approaches;
  #row;
  #uses;
  #steps = 0;

  /**
   * @param {import('./live-objects.js').Objects} live
   * @param {import('./holder-code.js').HolderCode} code
   */
  constructor(live, { sources, approaches, row, uses }) {
    this.#live = live;
    this.#sources = sources;
    this.#approaches = approaches;
    this.#row = row;
    this.#uses = uses;
  }

  /**
   * Where the code says `this.store.items` for the holder, its path shows which object `this` is.
   * @param {Code} code
   * @returns {number | undefined} An object's id.
   */
  #idOnPath(code) {
    const { path, holderId } = this.#row;
    const variable = code.script.syntax?.variableOf(code.node);
    for (const use of this.#uses.filter(({ script }) => script === code.script)) {
      let at = path.findIndex((step) => step.id === holderId);
      for (let { node } = use; at >= 0; node = node.object, at--) {
        if (
          node.type === code.node.type &&
          !node.object &&
          use.script.syntax?.variableOf(node) === variable &&
          node.name === code.node.name
        )
          return path[at].id;
        if (!node.object || (!node.computed && keyOf(node) !== path[at].edge)) break;
      }
    }
    return undefined;
  }

  /**
   * Reads a variable through the scopes of a function on the holder's path that can see it.
   * @param {Code} code An identifier.
   */
  async #capturedValue({ script, node }) {
    const { syntax, code } = script;
    for (const { id, type, origin, variable } of this.#row.path.toReversed()) {
      const viewers = [
        { frame: variable?.seenFrom, id: variable?.viewerId, isInstance: false },
        { frame: origin, id, isInstance: type !== 'closure' },
      ];
      for (const { frame, id: viewerId, isInstance } of viewers) {
        if (!frame || !viewerId || this.#sources.script(frame.file) !== script) continue;
        const viewer = syntax?.functionAt(code?.offsetOf(frame));
        const isSeen = () =>
          syntax?.scopesAround(viewer, node.name).find((one) => one.variable)?.variable ===
          (syntax?.variableOf(node) ?? null);
        if (!viewer || !this.#sources.budget.aside('bounds', isSeen)) continue;
        let closure = await this.#live.withId(viewerId);
        if (isInstance) closure = await this.#live.property(closure, 'constructor');
        const value = await this.#live.variable(closure, node.name);
        if (value !== undefined) return value;
      }
    }
    return undefined;
  }

  /**
   * From the one expression that the variable was given, or that a caller passes for it.
   * @param {Code} code An identifier.
   * @param {(code: Code) => Promise<Value>} evaluate
   */
  async #assignedValue({ script, node }, evaluate) {
    const variable = script.syntax?.variableOf(node);
    /** @type {AstNode} */
    const definition = variable?.defs[0];
    const writes = variable?.references.filter((use) => use.isWrite()) ?? [];
    if (definition?.type === 'Parameter') {
      const fallback =
        definition.name.parent.type === 'AssignmentPattern' && definition.name.parent;
      const position = definition.node.params.indexOf(fallback || definition.name);
      const [call] = this.#approaches.callsOf({ script, node: definition.node });
      const passed = call?.node !== definition.node.parent && call?.node.arguments[position];
      if (passed) return evaluate({ ...call, node: passed });
      return fallback ? evaluate({ script, node: fallback.right }) : undefined;
    }
    if (writes.length !== 1) return undefined;
    const { parent } = /** @type {AstNode} */ (writes[0].identifier);
    const given = parent.init ?? (parent.operator === '=' && parent.right);
    if (given) return evaluate({ script, node: given });
    const whole = parent.parent.type === 'ObjectPattern' && parent.parent.parent.init;
    return whole
      ? this.#live.property(await evaluate({ script, node: whole }), keyOf(parent))
      : undefined;
  }

  /**
   * @param {Code} call
   * @param {(code: Code) => Promise<Value>} evaluate
   */
  async #resultOf(call, evaluate) {
    const { callee, arguments: given } = call.node;
    const name = `${callee.object?.name}.${calledName(call.node)}`;
    const first = () => given[0] && evaluate({ ...call, node: given[0] });
    if (name === 'Object.keys')
      return this.#live.apply(await first(), (of) => ({ length: Object.keys(of).length }));
    if (/^Math\.(floor|ceil|round|trunc)$/.test(name)) return first();
    const target = given.length === 0 ? targetOf(this.#sources, call) : undefined;
    const results = target ? resultsOf(target) : [];
    return results.length === 1 ? evaluate(results[0]) : undefined;
  }

  /**
   * @param {Code} code
   * @param {Assumptions} assumptions
   * @returns {Promise<Value>}
   */
  async of(code, assumptions = {}, depth = 0) {
    const { script, node } = code;
    if (depth > MAX_DEPTH || this.#steps++ > MAX_STEPS) return undefined;
    /** @param {Code} other */
    const evaluate = (other) => this.of(other, assumptions, depth + 1);
    /** @param {AstNode} part */
    const number = (part) => this.numberOf({ script, node: part }, assumptions, depth + 1);
    const time = clockReading(this.#sources, code);
    if (time !== undefined) return assumptions.clock?.(time);
    const onPath = () => {
      const id = this.#idOnPath(code);
      return id === undefined ? undefined : this.#live.withId(id);
    };
    switch (node.type) {
      case 'Literal':
        return node.value;
      case 'ThisExpression':
        return onPath();
      case 'Identifier':
        return (
          (await this.#capturedValue(code)) ??
          (await onPath()) ??
          this.#assignedValue(code, evaluate)
        );
      case 'MemberExpression':
        // The age of whichever entry is first in a list says nothing about how long entries live.
        if (assumptions.clock && node.computed && typeof node.property.value === 'number')
          return undefined;
        return this.#live.property(
          await evaluate({ script, node: node.object }),
          keyOf(node) ?? (await evaluate({ script, node: node.property })),
        );
      case 'CallExpression':
        return this.#resultOf(code, evaluate);
      case 'BinaryExpression':
        return ARITHMETIC[node.operator]?.(await number(node.left), await number(node.right));
      case 'UnaryExpression':
        return ARITHMETIC[node.operator]?.(0, await number(node.argument));
      case 'LogicalExpression':
        return (
          (await evaluate({ script, node: node.left })) ?? evaluate({ script, node: node.right })
        );
      case 'AssignmentExpression':
      case 'UpdateExpression':
      case 'ChainExpression':
        return evaluate({ script, node: node.left ?? node.argument ?? node.expression });
      default:
        return undefined;
    }
  }

  /**
   * @param {Code} code
   * @param {Assumptions} assumptions
   * @returns {Promise<number>} NaN if it is no number.
   */
  async numberOf(code, assumptions = {}, depth = 0) {
    const value = await this.of(code, assumptions, depth);
    return typeof value === 'number' ? value : ((await assumptions.unknown?.(code.node)) ?? NaN);
  }
}

module.exports = { ExpressionValues };
