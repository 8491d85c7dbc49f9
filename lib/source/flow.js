'use strict';
// Where a value comes from and where it goes, as far as a function's own code shows it.
const { targetOf } = require('./calls.js');
const { calledName, isFunction, keyOf, ownNodes } = require('./syntax.js');

/** @typedef {import('./syntax.js').AstNode} AstNode */
/** @typedef {import('./calls.js').Code} Code */

const RETURNS_RECEIVER = new Set(['fill', 'sort', 'reverse', 'copyWithin', 'ref', 'unref']);
const RETURNS_FIRST_ARGUMENT = new Set(['freeze', 'seal', 'preventExtensions', 'assign']);

/**
 * The parts of an expression whose value it can pass on as its own.
 * @param {AstNode} node
 * @returns {AstNode[]}
 */
function passedOnBy(node) {
  switch (node.type) {
    case 'ConditionalExpression':
      return [node.consequent, node.alternate];
    case 'LogicalExpression':
      return [node.left, node.right];
    case 'SequenceExpression':
      return node.expressions.slice(-1);
    case 'AssignmentExpression':
      return node.operator === '+=' ? [] : [node.right];
    case 'AwaitExpression':
    case 'ChainExpression':
      return [node.argument ?? node.expression];
    case 'CallExpression':
      if (RETURNS_RECEIVER.has(String(calledName(node))) && node.callee.object)
        return [node.callee.object];
      return RETURNS_FIRST_ARGUMENT.has(String(calledName(node))) ? node.arguments.slice(0, 1) : [];
    default:
      return [];
  }
}

/** @param {AstNode} node */
const returnedBy = (node) =>
  node.expression
    ? [node.body]
    : ownNodes(node).flatMap((inner) => (inner.type === 'ReturnStatement' && inner.argument) || []);

/**
 * The given expressions, and all that their values can come from: through variables, conditionals,
 * and what called functions return.
 * @param {import('./sources.js').Sources} sources
 * @param {Code[]} values
 */
function originsOf(sources, values) {
  const origins = new Map(values.map(({ script, node }) => [node, script]));
  for (const [node, script] of origins) {
    const all = script.syntax?.variableOf(node)?.references.filter((use) => use.writeExpr) ?? [];
    // After `[a] = …` the variable can have any value.
    const writes = all.some((use) => /** @type {any} */ (use).partial) ? [] : all;
    for (const { writeExpr } of writes) {
      const { parent } = /** @type {AstNode} */ (writeExpr);
      origins.set(parent.operator === '+=' ? parent : writeExpr, script);
    }
    for (const part of passedOnBy(node)) origins.set(part, script);
    const target = node.type === 'CallExpression' ? targetOf(sources, { script, node }) : undefined;
    if (target && isFunction(target.node))
      for (const result of returnedBy(target.node)) origins.set(result, target.script);
  }
  return new Set(origins.keys());
}

/**
 * False if the function only looks at the value, or takes it apart, and then drops it. Holds for
 * arrays, strings and plain data, whose methods do not store `this`.
 * @param {Code} value
 * @param {Set<AstNode>} seen
 * @returns {boolean}
 */
function mayBeKept({ script, node }, seen = new Set()) {
  if (seen.has(node)) return false;
  seen.add(node);
  const { parent } = node;
  /** @param {AstNode} next */
  const follow = (next) => mayBeKept({ script, node: next }, seen);
  if (node.operator === '+=') return true;
  switch (parent.type) {
    case 'MemberExpression':
      if (parent.property === node) return parent.parent.left === parent;
      return RETURNS_RECEIVER.has(String(keyOf(parent))) && follow(parent.parent);
    case 'VariableDeclarator': {
      const variable = script.syntax?.variableOf(parent.id);
      if (!variable) return parent.id.type === 'Identifier';
      return variable.references.some(
        (use) =>
          use.from.variableScope !== variable.scope.variableScope ||
          (use.isRead() && follow(use.identifier)),
      );
    }
    case 'ConditionalExpression':
    case 'LogicalExpression':
    case 'SequenceExpression':
      return passedOnBy(parent).includes(node) && follow(parent);
    case 'AssignmentExpression':
      return parent.operator !== '+=';
    default:
      return !/^(Binary|Unary)Expression$|^(Expression|If|ForOf|ForIn|Switch)Statement$|^(TemplateLiteral|SpreadElement)$/.test(
        parent.type,
      );
  }
}

module.exports = { originsOf, mayBeKept, returnedBy };
