'use strict';
// A script's functions, and what its identifiers refer to. Each question parses what it needs.
const { PartialTree, childrenOf, isWithin } = require('./partial-tree.js');
const { LEAST_CUT_LENGTH } = require('./pieces.js');
const { Names, isSameScope, scopesOf } = require('./scopes.js');

/** @typedef {any} AstNode An ESTree node, with `start`, `end` and `parent`. */
/** @typedef {import('eslint').Scope.Variable} Variable */
/** @typedef {import('eslint').Scope.Scope} Scope */

/** @param {AstNode} node */
const isFunction = (node) => /Function/.test(node.type);
/** @param {AstNode} node */
const isClass = (node) => /^Class(Declaration|Expression)$/.test(node.type);

/**
 * The nodes that a function runs itself. A nested function is listed, but nothing inside it is.
 * @param {AstNode} body A function, a class for its fields, or the program.
 */
function ownNodes(body) {
  const nodes = childrenOf(body);
  for (const node of nodes)
    if (!isFunction(node)) for (const child of childrenOf(node)) nodes.push(child);
  return nodes;
}

/**
 * The name of a property, or undefined if it is computed.
 * @param {AstNode} node A member expression, a property or a method.
 * @returns {string | undefined}
 */
function keyOf(node) {
  const key = node.key ?? node.property;
  if (key?.type === 'Literal') return String(key.value);
  if (!key || node.computed) return undefined;
  return key.type === 'PrivateIdentifier' ? `#${key.name}` : key.name;
}

/**
 * Bundlers write `(0, module.name)(…)` for `name(…)`.
 * @param {AstNode} call
 */
const calleeOf = ({ callee }) =>
  callee.type === 'SequenceExpression' ? callee.expressions.at(-1) : callee;

/**
 * @param {AstNode} node
 * @returns {string | undefined} Undefined unless it is a call or a `new`.
 */
const calledName = (node) => node.callee && (calleeOf(node).name ?? keyOf(calleeOf(node)));

/**
 * What the code calls a function: its own name, or that of the variable or property it is put in.
 * @param {AstNode} node
 * @returns {string}
 */
function nameOf(node) {
  const { parent } = node;
  if (parent?.kind === 'constructor') return nameOf(parent.parent.parent);
  const target = parent?.id ?? parent?.left;
  const given =
    parent?.value === node
      ? keyOf(parent)
      : parent?.body !== node && target && (target.name ?? keyOf(target));
  return node.id?.name ?? (given || '');
}

/** @param {AstNode} node */
function enclosingFunction(node) {
  do node = node.parent;
  while (node.parent && !isFunction(node));
  return node;
}

/**
 * Where V8 says that the function starts.
 * @param {AstNode} node
 * @param {string} code
 * @returns {number}
 */
const startOf = (node, code) =>
  /^Function/.test(node.type) ? code.indexOf('(', node.id?.end ?? node.start) : node.start;

/** A longer function is a bundle's or a module's wrapper, and is parsed only where it is asked about. */
const LONGEST_WHOLE_FUNCTION = 4 * LEAST_CUT_LENGTH;
const OF_COMMONJS = /^(require|module|exports|__dirname|__filename|arguments)$/;

class Syntax {
  #tree;
  #names;
  /** @type {AstNode[]} The functions and the classes so far, parents first. */
  #functions = [];
  #listedNodes = 0;
  /** @type {Map<AstNode, Scope[]>} */
  #wholeScopes = new Map();
  /** @type {Map<number, AstNode | undefined>} */
  #functionsByOffset = new Map();
  /** @type {Map<string, AstNode[]>} */
  #functionsByName = new Map();

  /** @param {PartialTree} tree */
  constructor(tree) {
    this.#tree = tree;
    this.#names = new Names(tree);
    /** @type {AstNode} */
    this.program = tree.program;
  }

  #listFunctions() {
    const { nodes } = this.#tree;
    for (; this.#listedNodes < nodes.length; this.#listedNodes++) {
      const node = nodes[this.#listedNodes];
      if (isFunction(node) || isClass(node)) this.#functions.push(node);
    }
    return this.#functions;
  }

  /** @param {AstNode} node Whether some of its code has not been parsed. */
  isPartial = (node) => node.end - node.start >= LEAST_CUT_LENGTH && this.#tree.isPartial(node);

  /** @param {AstNode} node Whether it is the name in a variable's first declaration. */
  declares = (node) =>
    node.type === 'Identifier' &&
    this.#names.of(node.name).variables.get(node)?.identifiers[0] === node;

  /**
   * Undefined for a global.
   * @param {AstNode} identifier
   */
  variableOf(identifier) {
    if (identifier?.type !== 'Identifier') return undefined;
    const { name, start, parent } = identifier;
    const lookUp = () => this.#names.of(name).variables.get(identifier);
    const known = lookUp();
    const isNoVariable =
      (parent.property === identifier || parent.key === identifier) && !parent.computed;
    if (!known && (isNoVariable || name in globalThis || OF_COMMONJS.test(name))) return undefined;
    // A scope further in may declare it again.
    const range = known?.scope.block ?? this.program;
    this.#tree.parseMentions(name, { range, near: start, kind: 'declaration' });
    return lookUp();
  }

  /**
   * The scopes that enclose the node, innermost first, each with its variable of that name.
   * @param {AstNode} node
   * @param {string} name
   */
  scopesAround(node, name) {
    this.#tree.parseMentions(name, { kind: 'declaration', near: node.parent && node.start });
    const { declared } = this.#names.of(name);
    return scopesOf(this.program, [node])
      .filter((/** @type {{ block: AstNode, type: string }} */ { block, type }) =>
        block === node
          ? !node.parent || type === 'function-expression-name' || type === 'class'
          : isWithin(node, block),
      )
      .map((scope) => ({ scope, variable: declared.find((one) => isSameScope(one.scope, scope)) }))
      .reverse();
  }

  /**
   * @param {Scope} scope
   * @returns {Variable[] | undefined} Copies of all its variables, unless some of its code has not been parsed.
   */
  variablesIn(scope) {
    const { block } = scope;
    if (this.isPartial(block)) return undefined;
    if (!this.#wholeScopes.has(block))
      this.#wholeScopes.set(
        block,
        scopesOf(this.program, nodesIn(block)).filter((one) => one.block === block),
      );
    return this.#wholeScopes.get(block)?.find((one) => isSameScope(one, scope))?.variables ?? [];
  }

  /**
   * Parents first. In a large script they are those near a mention of the name, or near any earlier
   * question's.
   * @param {string} name Or any other text.
   */
  nodesNear(name) {
    this.#tree.parseMentions(name);
    return this.#tree.nodes;
  }

  /** @param {number} offset Outermost first. */
  nodesAround(offset) {
    this.#tree.parseAt(offset);
    return this.#tree.nodes.filter(({ start, end }) => start <= offset && offset < end);
  }

  /**
   * The functions and classes that have this name, as `nameOf` gives it. A getter has its
   * property's name.
   * @param {string} name
   */
  functionsNamed(name) {
    if (!this.#functionsByName.has(name)) {
      this.#tree.parseMentions(name, { kind: 'functionName' });
      this.#functionsByName.set(
        name,
        this.#listFunctions().filter(
          (one) => one.parent.kind !== 'constructor' && nameOf(one) === name,
        ),
      );
    }
    return this.#functionsByName.get(name) ?? [];
  }

  /**
   * What a frame stands for: a function, a class without a constructor, or the program.
   * @param {number | undefined} offset
   * @returns {AstNode | undefined}
   */
  functionAt(offset = -1) {
    if (offset >= 0) this.#tree.parseAt(offset);
    if (!this.#functionsByOffset.has(offset)) {
      const found =
        this.#listFunctions().findLast(
          ({ start, body }) => start <= offset && offset < body.start,
        ) ?? (offset === 0 ? this.program : undefined);
      if (found && found.end - found.start <= LONGEST_WHOLE_FUNCTION) this.#tree.parseAll(found);
      this.#functionsByOffset.set(offset, found);
    }
    return this.#functionsByOffset.get(offset);
  }
}

/**
 * @param {string} code
 * @param {ConstructorParameters<typeof PartialTree>[1]} how
 * @returns {Syntax | null}
 */
function parse(code, how) {
  const tree = new PartialTree(code, how);
  return tree.program ? new Syntax(tree) : null;
}

/**
 * @param {AstNode} node
 * @returns {AstNode[]} All that is inside it, nested functions included.
 */
function nodesIn(node) {
  const nodes = childrenOf(node);
  for (const one of nodes) for (const child of childrenOf(one)) nodes.push(child);
  return nodes;
}

module.exports = {
  Syntax,
  parse,
  nodesIn,
  ownNodes,
  isFunction,
  isClass,
  keyOf,
  calleeOf,
  calledName,
  nameOf,
  enclosingFunction,
  startOf,
};
