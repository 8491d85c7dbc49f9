'use strict';
// Which variable an identifier stands for, in a tree that keeps growing. Analysing all of it anew
// for each question would take seconds in a bundle, so one name is analysed at a time.
const { Referencer, ScopeManager } = /** @type {any} */ (require('eslint-scope'));

/** @typedef {import('./syntax.js').AstNode} AstNode */
/** @typedef {import('eslint').Scope.Variable} Variable */
/** @typedef {import('eslint').Scope.Scope} Scope */
/** @typedef {{ mentions: AstNode[], analysed: number, variables: Map<AstNode, Variable>, declared: Variable[] }} Name */

const OPTIONS = {
  ecmaVersion: 2026,
  sourceType: 'module',
  ignoreEval: true,
  fallback: (/** @type {AstNode} */ node) => Object.keys(node).filter((key) => key !== 'parent'),
};

/** Goes only where it is told to. */
class GuidedReferencer extends Referencer {
  /** @type {Set<AstNode>} */
  wanted = new Set();

  /** @param {AstNode} node */
  visit(node) {
    if (this.wanted.has(node)) super.visit(node);
  }
}

/**
 * @param {AstNode} program
 * @param {AstNode[]} nodes
 * @returns {Scope[]} Those around these nodes, outermost first. They know of no other use of a name.
 */
function scopesOf(program, nodes) {
  const manager = new ScopeManager(OPTIONS);
  const referencer = new /** @type {any} */ (GuidedReferencer)(OPTIONS, manager);
  const { wanted } = referencer;
  for (let node of nodes) for (; node && !wanted.has(node); node = node.parent) wanted.add(node);
  try {
    referencer.visit(program);
    return manager.scopes;
  } catch {
    return []; // The code is nested too deeply for eslint-scope.
  }
}

/** @type {(a: Scope, b: Scope) => boolean} Of two analyses. */
const isSameScope = (a, b) => a.block === b.block && a.type === b.type;

class Names {
  #tree;
  #listedNodes = 0;
  /** @type {Map<string, Name>} */
  #names = new Map();
  /** @type {Map<Variable, Variable['references']>} */
  #references = new Map();

  /** @param {import('./partial-tree.js').PartialTree} tree */
  constructor(tree) {
    this.#tree = tree;
  }

  /** @type {(name: string) => Name} */
  #entry(name) {
    if (!this.#names.has(name))
      this.#names.set(name, { mentions: [], analysed: 0, variables: new Map(), declared: [] });
    return /** @type {Name} */ (this.#names.get(name));
  }

  /**
   * Its uses can be all over a bundle, so they are parsed only when they are asked for.
   * @param {Variable} first As it was first seen.
   * @returns {Variable}
   */
  #newVariable({ name, scope, identifiers, defs }) {
    /** @type {AstNode} */
    const range = scope.block;
    /** @type {() => Variable['references']} */
    const references = () => {
      const near = variable.identifiers[0]?.range?.[0];
      this.#tree.parseMentions(name, { range, near, kind: 'variable' });
      this.of(name);
      return this.#references.get(variable) ?? [];
    };
    const variable = {
      name,
      scope,
      identifiers,
      defs,
      get references() {
        return references();
      },
    };
    return variable;
  }

  /**
   * The variables of one name, in what has been parsed so far. Each stays the same object.
   * @param {string} name
   */
  of(name) {
    const { nodes, program } = this.#tree;
    for (; this.#listedNodes < nodes.length; this.#listedNodes++) {
      const node = nodes[this.#listedNodes];
      if (node.type === 'Identifier') this.#entry(node.name).mentions.push(node);
    }
    const entry = this.#entry(name);
    if (entry.analysed === entry.mentions.length) return entry;
    entry.analysed = entry.mentions.length;
    const before = new Map(entry.declared.map((one) => [one.scope.block, one]));
    entry.declared = scopesOf(program, entry.mentions).flatMap((scope) => {
      const fresh = scope.set.get(name);
      if (!fresh) return [];
      const known = before.get(scope.block);
      const variable = known && isSameScope(known.scope, scope) ? known : this.#newVariable(fresh);
      Object.assign(variable, { scope, identifiers: fresh.identifiers, defs: fresh.defs });
      this.#references.set(variable, fresh.references);
      for (const use of fresh.identifiers) entry.variables.set(use, variable);
      for (const use of fresh.references) entry.variables.set(use.identifier, variable);
      return variable;
    });
    return entry;
  }
}

module.exports = { Names, isSameScope, scopesOf };
