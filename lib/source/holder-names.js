'use strict';
// Gives a holder a name that the user can search for. The addon names it after the nearest variable
// or class. If that is anonymous or inside a library, an earlier name on the retaining path is put
// before it, as in `currency → listeners`.
const { handleClassOf, isPinned, kindOf, linksOf, nodeCallOf } = require('./structures.js');
const { isUsersFrame } = require('./packages.js');
const { firstNamedStep, restoreHolder } = require('./path-names.js');
const { originalNameOf } = require('./variables.js');
const { isWasmMemory, wasmModuleName } = require('./wasm.js');

/** @typedef {import('../types').HolderParts} HolderParts */
/** @typedef {import('../types').Step} Step */
/** @typedef {import('./sources.js').Sources} Sources */
/** @typedef {import('./path-names.js').RecordedHolder & Partial<Pick<import('../verdict/looks').Row, 'stack' | 'script' | 'kept' | 'isChain' | 'itemClass'>>} Row */
/**
 * @typedef {object} Named
 * @property {HolderParts} holder
 * @property {Step[]} path
 * @property {number} from The step at which the name starts, or -1.
 * @property {import('./calls.js').Code} [madeFor] The variable that the name starts with, if that
 *   variable is not on the path.
 */

const ANONYMOUS_CLASS =
  /^(?:Object|Array|Promise|(?:Weak)?(?:Map|Set)|Generator|system\b.*|[({].*|)$/;
/** A variable cannot name the holder if more than this many others lie between them on the path. */
const MAX_VARIABLES_BETWEEN = 2;

/** @param {Step} step */
const isVariable = ({ edgeType, edge }) => edgeType === 'context' && edge !== 'this';

/**
 * @param {HolderParts} holder
 * @param {Pick<HolderParts, 'root' | 'segments'>} start
 * @returns {HolderParts}
 */
const ledToBy = ({ root, segments, container }, start) => ({
  root: start.root,
  segments: [
    ...start.segments,
    { kind: 'leadsTo', name: root.kind === 'string' ? '(string)' : root.name },
    ...segments,
  ],
  container,
});

/**
 * Starts the name at an earlier step, with the fields that follow it.
 * @param {Named} named
 * @param {number} from
 * @returns {Named}
 */
function startedAt({ holder, path, from: end }, from) {
  const step = path[from];
  const after = path.slice(from + 1, end);
  const fields = after.findIndex(
    ({ edgeType, edge, isKey, type }) =>
      edgeType !== 'property' || isKey || type === 'closure' || !/^[\w$]+$/.test(edge),
  );
  const segments = after
    .slice(0, fields < 0 ? undefined : fields)
    .map(({ edge }) => ({ kind: /** @type {const} */ ('property'), name: edge }));
  /** @type {HolderParts['root']} */
  const root = isVariable(step)
    ? { kind: 'variable', name: step.edge }
    : from === 0 && /^global\b/.test(step.name)
      ? { kind: 'global', name: '' }
      : { kind: 'object', name: step.name.replace(/^Node \/ /, '') };
  return { holder: ledToBy(holder, { root, segments }), path, from };
}

/**
 * @param {Named} named
 * @param {Row} row
 */
function fromNearestName(named, { holderId }) {
  const { holder, path } = named;
  const { kind, name } = holder.root;
  const isNameless =
    kind === 'string' ||
    (kind === 'object' && (ANONYMOUS_CLASS.test(name) || path[named.from]?.type === 'closure'));
  if (!isNameless) return named;
  const holderAt = path.findIndex(({ id }) => id === holderId);
  const end = named.from >= 0 ? named.from : holderAt >= 0 ? holderAt : path.length - 1;
  const above = path.slice(0, Math.max(0, end));
  const from = [
    above.findLastIndex(isVariable),
    above.findLastIndex(
      (step) => /^(object|native)$/.test(step.type) && !ANONYMOUS_CLASS.test(step.name),
    ),
  ].find((at) => at >= 0);
  return from === undefined ? named : startedAt({ ...named, from: end }, from);
}

/**
 * Whether a variable's first value is made by a call, and is not a module.
 * @param {import('./declarations.js').Declaration} declaration
 */
function isMadeByCall({ value }) {
  if (value?.type !== 'CallExpression') return value?.type === 'NewExpression';
  // A bundler's `require` has any name, and takes the module's number.
  return value.callee.name !== 'require' && typeof value.arguments[0]?.value !== 'number';
}

/**
 * A minifier puts the body of a function that is called once in place of the call. The library's
 * variable then gets its value inside the declaration of the variable that the result is for.
 * @param {import('./declarations.js').Declaration} inlined
 * @returns {import('./calls.js').Code | undefined} The identifier of the outer variable.
 */
function declarationAround({ script, value, node }) {
  let outer = value;
  while (
    outer &&
    !/Function|Statement$|Declaration$/.test(outer.type) &&
    outer.id?.type !== 'Identifier'
  )
    outer = outer.parent;
  return outer?.type === 'VariableDeclarator' && outer.id !== node
    ? { script, node: outer.id }
    : undefined;
}

/**
 * Whether a variable is declared at the top level of its original file. The generated code cannot
 * show that, since a bundler wraps each module in a function.
 * @param {import('../types').CodePlace} place
 */
const isUnindented = ({ line, excerpt }) =>
  /^(?:export )?(?:const|let|var) /.test(excerpt?.lines[line - excerpt.firstLine] ?? '');

/**
 * If the user's code made a library's object, such as an emitter, the holder's name starts at the
 * user's variable for it. A variable at the top level of a library's script serves all callers, and
 * so keeps the library's name.
 * @param {Sources} sources
 * @param {Named} named
 * @param {Row} row
 * @returns {Named}
 */
function fromUsersVariable(sources, named, { path }) {
  const { declarationOf } = require('./declarations.js');
  const { placeOf } = require('./places.js');
  const { enclosingFunction } = require('./syntax.js');
  /** @param {import('./calls.js').Code} code */
  const isUsers = (code) => isUsersFrame(placeOf(sources, code).where);
  const step = path[named.from];
  const above = [...path.keys()]
    .filter((at) => at < named.from && isVariable(path[at]))
    .slice(-1 - MAX_VARIABLES_BETWEEN);
  /** @param {number} at */
  const isInUsersScript = (at) => isUsersFrame(path[at].variable?.seenFrom ?? { file: '' });
  // Parsing is spared where the scripts' names alone show whose the variables are.
  if (!step || ![...above, named.from].some(isInUsersScript)) return named;
  if (isVariable(step)) {
    if (isInUsersScript(named.from) && !sources.script(String(step.variable?.seenFrom.file))?.map)
      return named;
    const own = declarationOf(sources, step);
    if (!own || isUsers(own)) return named;
    const madeFor = declarationAround(own);
    if (madeFor && isUsers(madeFor)) {
      const { script, node } = madeFor;
      const variable = script.syntax?.variableOf(node);
      const name = (variable && originalNameOf(script, variable)) ?? node.name;
      const holder = ledToBy(named.holder, { root: { kind: 'variable', name }, segments: [] });
      return { ...named, holder, madeFor };
    }
    if (!enclosingFunction(own.node).parent || isUnindented(placeOf(sources, own).where))
      return named;
  } else if (!step.origin || isUsersFrame(sources.frame(step.origin))) {
    return named;
  }
  const from = above.findLast((at) => {
    const other = declarationOf(sources, path[at]);
    return other && isMadeByCall(other) && isUsers(other);
  });
  return from === undefined ? named : startedAt(named, from);
}

/**
 * An object that Node or an addon keeps alive is named by its class, and by the call that made it.
 * @param {Named} named
 * @param {Row} row
 * @returns {Named | undefined}
 */
function fromNodesCall({ holder, path }, row) {
  const [handleClass, call] = [handleClassOf(row), nodeCallOf(row)];
  if (isPinned(row)) {
    const { type, name } = path[path.length - 1];
    /** @type {HolderParts['root']} */
    const root = { kind: 'object', name: type === 'closure' ? 'Function' : name };
    return {
      holder: { ...holder, root, segments: [{ kind: 'pinnedBy', name: call }] },
      path,
      from: -1,
    };
  }
  if (!handleClass && !call) return undefined;
  /** @type {HolderParts} */
  const held = handleClass ? { ...holder, root: { kind: 'object', name: handleClass } } : holder;
  if (!call || call === held.root.name) return { holder: held, path, from: -1 };
  // All that Node keeps for a Worker is a symptom of the Worker, under names that would not help.
  /** @type {HolderParts} */
  const named =
    call === 'Worker'
      ? { root: { kind: 'object', name: call }, segments: [], container: call }
      : { ...held, segments: [...held.segments, { kind: 'madeBy', name: call }] };
  return { holder: named, path, from: -1 };
}

/**
 * Whatever reaches a chain's head says little, so the name ends in the link that repeats.
 * @param {Named} named
 * @param {Row} row
 * @returns {Named}
 */
function withLink(named, { isChain = false, itemClass = '' }) {
  const { holder, path } = named;
  const name = linksOf(path).join('.');
  if (!name || kindOf({ holder, path, isChain, itemClass }) !== 'chain') return named;
  return {
    ...named,
    holder: { ...holder, segments: [...holder.segments, { kind: 'chain', name }] },
  };
}

/**
 * What only a function's frame holds goes by that function.
 * @param {Sources} sources
 * @param {Named} named
 * @param {Row} row
 * @returns {Named | undefined}
 */
function inFunction(sources, named, { path }) {
  const frame = path.findLast((step) => step.localOf)?.localOf;
  const name = frame && sources.frame(frame).functionName;
  if (!name || name.startsWith('(')) return undefined;
  const { holder } = named;
  return {
    ...named,
    holder: { ...holder, segments: [...holder.segments, { kind: 'localOf', name }] },
  };
}

/**
 * @param {Sources} sources
 * @param {Row} row
 * @param {{ readsCode: boolean }} options `readsCode` allows parsing scripts, which is needed to
 *   tell the user's variables from a library's.
 * @returns {Named}
 */
function nameHolder(sources, row, { readsCode }) {
  const restored = { ...restoreHolder(sources, row), from: firstNamedStep(row) };
  const ofNode = fromNodesCall(restored, row);
  if (ofNode) return ofNode;
  const named = withLink(inFunction(sources, restored, row) ?? fromNearestName(restored, row), row);
  if (!readsCode) return named;
  const own = fromUsersVariable(sources, named, row);
  if (!isWasmMemory(sources, row)) return own;
  const name = wasmModuleName(sources, row);
  return { ...own, holder: ledToBy(own.holder, { root: { kind: 'object', name }, segments: [] }) };
}

module.exports = { nameHolder };
