'use strict';
// Where the code declares or makes the things on a holder's path.
const { scriptsAround, search } = require('./changes.js');
const { isUsersFrame } = require('./packages.js');
const { firstNamedStep } = require('./path-names.js');
const { functionOf, placeOf } = require('./places.js');
const { isClass, keyOf } = require('./syntax.js');
const { findVariables } = require('./variables.js');

/** @typedef {import('./calls.js').Code} Code */
/** @typedef {import('./syntax.js').AstNode} AstNode */
/** @typedef {import('./sources.js').Sources} Sources */
/** @typedef {import('./path-names.js').RecordedStep} RecordedStep */
/**
 * `node` is the name.
 * @typedef {Code & { variable: import('./syntax.js').Variable, value?: AstNode }} Declaration
 */

/**
 * @param {Sources} sources
 * @param {RecordedStep | undefined} step
 * @returns {Declaration | undefined} Nothing unless the step is a variable, and just one fits.
 */
function declarationOf(sources, step) {
  const script = step?.variable && sources.script(step.variable.seenFrom.file);
  const found = script && step.variable ? findVariables(script, step.edge, step.variable) : [];
  const [variable] = found;
  if (!script || found.length !== 1 || variable.identifiers.length === 0) return undefined;
  /** @type {AstNode | undefined} */
  const first = variable.references.find((use) => use.writeExpr)?.writeExpr;
  return { script, node: variable.identifiers[0], variable, value: first?.argument ?? first };
}

/**
 * Whether a node gives a property of this name a value that is made there.
 * @param {AstNode} node
 * @param {string} name
 */
function isMakingOf(node, name) {
  const isAssigned = node.type === 'MemberExpression' && node.parent.left === node;
  const isField = node.type === 'PropertyDefinition' || node.parent?.type === 'ObjectExpression';
  if ((!isAssigned && !isField) || keyOf(node) !== name) return false;
  const value = isAssigned ? node.parent.right : node.value;
  return isField || /^(New|Call|Object|Array|Logical)Expression$|Literal$/.test(value.type);
}

/** @param {AstNode} node */
function isInBranch(node) {
  for (let outer = node.parent; outer && !/Function/.test(outer.type); outer = outer.parent)
    if (/^(IfStatement|ConditionalExpression|SwitchCase)$/.test(outer.type)) return true;
  return false;
}

/**
 * Where a property is set: in the class of its object, in the literal that made that, or in just
 * one place in the scripts around.
 * @param {Sources} sources
 * @param {{ name: string, owner: RecordedStep, literal?: Code, scripts: Code['script'][] }} property
 * @returns {Code | undefined}
 */
function makingOf(sources, { name, owner, literal, scripts }) {
  const made = owner.type === 'object' ? functionOf(sources, owner.origin) : undefined;
  const isConstructor = made?.node.parent?.kind === 'constructor';
  const home = made
    ? { ...made, node: isConstructor ? made.node.parent.parent : made.node }
    : literal;
  const all = search(home ? [home.script] : scripts, name, (node) => isMakingOf(node, name));
  if (!home) return all.length === 1 && name.length > 2 ? all[0] : undefined;
  const inHome = all
    .filter(({ node }) => home.node.start <= node.start && node.end <= home.node.end)
    .filter(({ node }) =>
      made
        ? node.object?.type === 'ThisExpression' || node.type === 'PropertyDefinition'
        : node.parent === home.node,
    )
    .sort((a, b) => a.node.start - b.node.start);
  return inHome.length === 1 ? inHome[0] : inHome.find(({ node }) => !isInBranch(node));
}

/**
 * @param {Sources} sources
 * @param {import('./changes.js').Holder} row
 * @param {number} from The step at which the holder's name starts.
 * @returns {Code[]} The declarations that were found for the parts of the name, from left to right.
 */
function declarationsAlong(sources, row, from) {
  const { path } = row;
  const holderAt = path.findIndex(({ id }) => id === row.holderId);
  const named = firstNamedStep(row);
  const scripts = scriptsAround(sources, row);
  /** @type {Code[]} */
  const found = [];
  /** @type {Code | undefined} */
  let literal;
  for (let at = from; at <= (holderAt < 0 ? named : holderAt); at++) {
    const [owner, step] = [path[at - 1], path[at]];
    const variable = at === from || at === named ? declarationOf(sources, step) : undefined;
    const isProperty = owner && at > from && step.edgeType === 'property' && !step.isKey;
    const name = step.edge.replace(/^<symbol (#.*)>$/, '$1');
    /** @type {Code | undefined} */
    const code =
      variable ??
      (isProperty && step.type !== 'closure'
        ? makingOf(sources, { name, owner, literal, scripts })
        : undefined);
    const ownClass = at === from && !code ? functionOf(sources, step.origin) : undefined;
    if (ownClass && step.type === 'object')
      found.push({
        ...ownClass,
        node: isClass(ownClass.node) ? ownClass.node : ownClass.node.parent,
      });
    if (code) found.push(code);
    /** @type {AstNode | undefined} */
    const value = variable ? variable.value : (code?.node.value ?? code?.node.parent.right);
    literal = code && value?.type === 'ObjectExpression' ? { ...code, node: value } : undefined;
  }
  return found;
}

/**
 * The innermost part of a holder's name that the user's code declares, or else that any code does.
 * @param {Sources} sources
 * @param {import('./changes.js').Holder} row
 * @param {import('./holder-names.js').Named} named
 * @returns {import('../types').CodePlace | undefined}
 */
function findDeclaredAt(sources, row, { from, madeFor }) {
  const along = from < 0 ? [] : declarationsAlong(sources, row, from);
  const places = [...(madeFor ? [madeFor] : []), ...along]
    .filter(({ node }) => node.parent)
    .map((code) => placeOf(sources, code))
    .flatMap(({ where, isSure }) => (isSure ? where : []));
  return places.findLast(isUsersFrame) ?? places.at(-1);
}

module.exports = { declarationOf, findDeclaredAt };
