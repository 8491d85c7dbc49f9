'use strict';
// A parsed script: its functions, and what its identifiers refer to.
const acorn = require('acorn');
const { analyze } = require('eslint-scope');
const { groupBy } = require('../groups.js');

/** @typedef {any} AstNode An ESTree node, with `start`, `end` and `parent`. */
/** @typedef {import('eslint').Scope.Variable} Variable */
/** @typedef {import('eslint').Scope.Scope} Scope */

/** @param {AstNode} node */
const isFunction = (node) => /Function/.test(node.type);
/** @param {AstNode} node */
const isClass = (node) => /^Class(Declaration|Expression)$/.test(node.type);

/**
 * @param {AstNode} node
 * @returns {AstNode[]}
 */
function childrenOf(node) {
  const children = [];
  for (const key in node) {
    const value = node[key];
    if (key === 'parent' || typeof value !== 'object') continue;
    for (const child of Array.isArray(value) ? value : [value])
      if (typeof child?.type === 'string') children.push(child);
  }
  return children;
}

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

class Syntax {
  /** @type {AstNode[]} Parents first. */
  nodes;
  #sourceType;
  /** @type {{ all: Scope[], variables: Map<AstNode, Variable> } | undefined} */
  #analysis;
  // A compiler's bundle has a million nodes, and a search asks the same questions again and again.
  /** @type {AstNode[]} The functions and the classes, parents first. */
  #functions;
  /** @type {Map<string, AstNode[]> | undefined} */
  #functionsByName;
  /** @type {Map<number, AstNode | undefined>} */
  #functionsByOffset = new Map();
  /** @type {Map<AstNode, Scope[]>} */
  #scopesByNode = new Map();

  /**
   * @param {AstNode} program
   * @param {'module' | 'commonjs'} sourceType
   */
  constructor(program, sourceType) {
    this.program = program;
    this.#sourceType = sourceType;
    this.nodes = [program];
    for (const node of this.nodes)
      for (const child of childrenOf(node)) this.nodes.push(Object.assign(child, { parent: node }));
    this.#functions = this.nodes.filter((node) => isFunction(node) || isClass(node));
  }

  get #scopes() {
    if (this.#analysis) return this.#analysis;
    /** @type {Scope[]} */
    let all = [];
    try {
      all = analyze(this.program, {
        ecmaVersion: 2026,
        sourceType: this.#sourceType,
        ignoreEval: true,
        fallback: (node) => Object.keys(node).filter((key) => key !== 'parent'),
      }).scopes;
    } catch {
      // The code is nested too deeply for eslint-scope. Then no identifier resolves to a variable.
    }
    /** @type {Map<AstNode, Variable>} */
    const variables = new Map();
    for (const variable of all.flatMap((scope) => scope.variables))
      for (const use of [
        ...variable.identifiers,
        ...variable.references.map((one) => one.identifier),
      ])
        variables.set(use, variable);
    return (this.#analysis = { all, variables });
  }

  /**
   * Undefined for a global.
   * @param {AstNode} identifier
   */
  variableOf(identifier) {
    return this.#scopes.variables.get(identifier);
  }

  /**
   * The scopes that enclose the node, innermost first.
   * @param {AstNode} node
   */
  scopesAround(node) {
    const scopes =
      this.#scopesByNode.get(node) ??
      this.#scopes.all
        .filter((/** @type {{ block: AstNode, type: string }} */ { block, type }) =>
          block === node
            ? !node.parent || type === 'function-expression-name' || type === 'class'
            : block.start <= node.start && node.end <= block.end,
        )
        .reverse();
    this.#scopesByNode.set(node, scopes);
    return scopes;
  }

  /**
   * The functions and classes that have this name, as `nameOf` gives it. A getter has its
   * property's name.
   * @param {string} name
   */
  functionsNamed(name) {
    this.#functionsByName ??= groupBy(
      this.#functions.filter(({ parent }) => parent.kind !== 'constructor'),
      nameOf,
    );
    return this.#functionsByName.get(name) ?? [];
  }

  /**
   * What a frame stands for: a function, a class without a constructor, or the program.
   * @param {number | undefined} offset
   * @returns {AstNode | undefined}
   */
  functionAt(offset = -1) {
    if (!this.#functionsByOffset.has(offset))
      this.#functionsByOffset.set(
        offset,
        this.#functions.findLast(({ start, body }) => start <= offset && offset < body.start),
      );
    return this.#functionsByOffset.get(offset) ?? (offset === 0 ? this.program : undefined);
  }
}

/**
 * @param {string} code
 * @returns {Syntax | null}
 */
function parse(code) {
  for (const sourceType of /** @type {const} */ (['commonjs', 'module'])) {
    try {
      return new Syntax(
        acorn.parse(code, { ecmaVersion: 'latest', sourceType, ranges: true }),
        sourceType,
      );
    } catch {
      // The script may parse as the other source type.
    }
  }
  return null;
}

module.exports = {
  Syntax,
  parse,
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
