'use strict';
// How a statement is reached: from which functions, and under which conditions.
const { targetOf } = require('./calls.js');
const { search } = require('./changes.js');
const { returnedBy } = require('./flow.js');
const { calleeOf, calledName, isFunction, keyOf, nameOf } = require('./syntax.js');

/** @typedef {import('./syntax.js').AstNode} AstNode */
/** @typedef {import('./calls.js').Code} Code */
/**
 * A test, and what runs in place of the statement.
 * @typedef {Code & { otherwise?: AstNode }} Condition
 */
/**
 * @typedef {object} Approach
 * @property {Code} from A function that leads to the statement.
 * @property {Condition[]} conditions All that are on the way.
 * @property {boolean} isInLoop
 */

const MAX_CALLS = 3;
const MAX_APPROACHES = 40;
const LOOP = /^(For|While|DoWhile)/;
const EXIT = /^(Return|Break|Continue|Throw)Statement$/;
const ITERATES = /^(forEach|map|filter|some|every)$/;
const STARTS_TIMER = /^set(Timeout|Interval)$/;
/** Every container has methods of these names, so the name alone does not identify a function. */
const COMMON_METHOD = /^(get|set|add|delete|clear|push|pop|shift|unshift|splice)$/;

/** @param {AstNode} statement */
const exits = (statement) =>
  EXIT.test((statement.type === 'BlockStatement' ? statement.body.at(-1) : statement)?.type);

/**
 * The conditions in a node's parent that decide whether the node runs, early exits included.
 * @param {AstNode} node
 * @returns {{ node: AstNode, otherwise?: AstNode }[]}
 */
function testsBefore(node) {
  const { parent } = node;
  if (parent.test && parent.test !== node && parent.type !== 'SwitchCase')
    return [
      {
        node: parent.test,
        otherwise: parent.consequent === node ? parent.alternate : parent.consequent,
      },
    ];
  if (parent.type === 'LogicalExpression' && parent.right === node) return [{ node: parent.left }];
  if (parent.type !== 'BlockStatement') return [];
  return parent.body
    .slice(0, parent.body.indexOf(node))
    .filter((/** @type {AstNode} */ one) => one.type === 'IfStatement' && exits(one.consequent))
    .map((/** @type {AstNode} */ one) => ({ node: one.test, otherwise: one.consequent }));
}

/**
 * @param {Code} code
 * @returns {Approach} From its own function.
 */
function climb({ script, node }) {
  const conditions = [];
  let isInLoop = false;
  for (; node.parent && !isFunction(node); node = node.parent) {
    conditions.push(...testsBefore(node).map((test) => ({ script, ...test })));
    isInLoop ||= LOOP.test(node.parent.type);
  }
  return { from: { script, node }, conditions, isInLoop };
}

class Approaches {
  #sources;
  #names;
  #scripts;
  /** @type {Map<string, Code[]>} */
  #callsByName = new Map();

  /**
   * @param {import('./sources.js').Sources} sources
   * @param {import('./script.js').Script[]} scripts Where to look for calls.
   * @param {(string | undefined)[]} names Of the objects on the way to the holder.
   */
  constructor(sources, scripts, names) {
    this.#sources = sources;
    this.#names = names;
    this.#scripts = scripts;
  }

  /**
   * @param {Code} called A function.
   * @returns {Code[]} The calls, and for a callback the call that it is given to.
   */
  callsOf({ script, node }) {
    const { parent } = node;
    if (parent?.type === 'CallExpression')
      return STARTS_TIMER.test(String(calledName(parent))) ? [] : [{ script, node: parent }];
    const name = nameOf(node);
    /** @param {AstNode} one */
    const isCall = (one) => one.type === 'CallExpression' && calledName(one) === name;
    const { budget } = this.#sources;
    const calls =
      this.#callsByName.get(name) ??
      budget.aside('bounds', () => search(this.#scripts, name, isCall));
    this.#callsByName.set(name, calls);
    return calls.filter((call) => {
      const { object } = calleeOf(call.node);
      if (!object)
        return (budget.aside('bounds', () => targetOf(this.#sources, call))?.node ?? node) === node;
      return (
        !COMMON_METHOD.test(name) ||
        object.type === 'ThisExpression' ||
        this.#names.includes(object.name ?? object.property?.name)
      );
    });
  }

  /**
   * @param {Code} statement
   * @returns {Approach[]} Shortest first.
   */
  to(statement) {
    const found = [{ ...climb(statement), calls: 0 }];
    for (const { from, conditions, isInLoop, calls } of found) {
      for (const call of calls < MAX_CALLS ? this.callsOf(from) : []) {
        if (found.length === MAX_APPROACHES) return found;
        const outer = climb(call);
        const isCallback = call.node === from.node.parent;
        found.push({
          from: outer.from,
          conditions: [...conditions, ...outer.conditions],
          isInLoop:
            isInLoop ||
            outer.isInLoop ||
            (isCallback && ITERATES.test(String(calledName(call.node)))),
          calls: calls + Number(!isCallback),
        });
      }
    }
    return found;
  }

  /**
   * The comparisons that a test consists of, also through variables and small functions.
   * @param {Code} test
   * @returns {Code[]}
   */
  comparisonsIn = (test) =>
    this.#sources.budget.aside('bounds', () => this.#comparisonsIn(test, 0));

  /** @type {(test: Code, depth: number) => Code[]} */
  #comparisonsIn({ script, node }, depth) {
    if (/^([<>]=?|[=!]==?)$/.test(node.operator)) return [{ script, node }];
    if (depth > MAX_CALLS + 2) return [];
    /** @type {Code[]} */
    let parts = [node.left, node.right, node.argument, node.expressions?.at(-1)]
      .filter(Boolean)
      .map((part) => ({ script, node: part }));
    if (node.type === 'Identifier') {
      const writes = script.syntax
        ?.variableOf(node)
        ?.references.flatMap((use) => use.writeExpr ?? []);
      if (writes?.length === 1) parts = [{ script, node: writes[0] }];
    } else if (node.type === 'MemberExpression') {
      const named = script.syntax?.functionsNamed(String(keyOf(node))) ?? [];
      parts = named.flatMap((one) =>
        one.parent.kind === 'get' ? resultsOf({ script, node: one }) : [],
      );
    } else if (node.type === 'CallExpression') {
      const target = targetOf(this.#sources, { script, node });
      parts = target ? resultsOf(target) : [];
    }
    return parts.flatMap((part) => this.#comparisonsIn(part, depth + 1));
  }
}

/**
 * The expressions that a function returns.
 * @param {Code} code
 * @returns {Code[]}
 */
const resultsOf = ({ script, node }) =>
  returnedBy(node).map((result) => ({ script, node: result }));

module.exports = { Approaches, resultsOf, LOOP, STARTS_TIMER };
