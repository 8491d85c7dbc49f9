'use strict';
// Which of the known ways to leak a finding is, which decides its advice. Each is told by what was
// seen. A finding that is none of them gets no advice, since wrong advice costs more than none.
const { textOf } = require('../source/changes.js');
const { calledName, enclosingFunction, keyOf, ownNodes } = require('../source/syntax.js');
const { isWasmMemory } = require('../source/wasm.js');
const {
  isAsyncStorageList,
  isModuleCache,
  isSessionStore,
  linksOf,
  nodeCallOf,
} = require('../source/structures.js');

/** @typedef {import('./tracing/call-sites.js').Subject} Subject */

/**
 * Whether the function that stores an entry first looks for one under that key, as a cache does.
 * @param {import('../source/stores.js').Store} store
 */
function isLookedUpFirst({ script, node }) {
  const target = node.callee ?? node.left;
  const key = node.arguments?.[0] ?? target?.property;
  if (!target?.object || !key) return false;
  if (/^(\?\?|\|\|)=$/.test(node.operator)) return true;
  /** @type {(a: unknown, b: unknown) => boolean} */
  const isSame = (a, b) =>
    Boolean(a) && textOf({ script, node: a }) === textOf({ script, node: b });
  return ownNodes(enclosingFunction(node)).some(
    (other) =>
      other.end <= node.start &&
      isSame(other.object, target.object) &&
      (other.computed
        ? isSame(other.property, key) && other.parent.type !== 'AssignmentExpression'
        : /^(get|has)$/.test(String(keyOf(other))) && isSame(other.parent.arguments?.[0], key)),
  );
}

/** @type {[import('../text/advice-text.js').Pattern, (subject: Subject, sources: import('../source/sources.js').Sources) => boolean][]} The first match counts. */
const PATTERNS = [
  ['worker', ({ clues }) => nodeCallOf(clues) === 'Worker'],
  ['asyncStorage', ({ clues }) => isAsyncStorageList(clues)],
  ['moduleCache', ({ clues }) => isModuleCache(clues)],
  ['sessions', (subject) => isSessionStore(subject)],
  ['wasm', ({ clues }, sources) => isWasmMemory(sources, clues)],
  ['finalizationRegistry', ({ clues }) => clues.holder.container === 'FinalizationRegistry'],
  [
    'promiseRace',
    ({ clues: { kind, stack } }) =>
      kind === 'promise' &&
      stack.some(({ file, functionName }) => !file && /^(race|any)$/.test(functionName)),
  ],
  // The newest promise keeps the older ones only if each of them waits for the next.
  ['promiseRecursion', ({ clues: { kind, isNew } }) => kind === 'promise' && Boolean(isNew)],
  [
    'prototypeChain',
    ({ clues: { isChain, path }, code: { made } }) =>
      path.at(-1)?.edge === '__proto__' ||
      (isChain &&
        (linksOf(path).includes('__proto__') ||
          (made?.node.callee?.object?.name === 'Object' && calledName(made.node) === 'create'))),
  ],
  [
    'cache',
    ({ clues: { kind }, code: { stores } }) =>
      /^(map|object)$/.test(kind) && stores.length > 0 && stores.every(isLookedUpFirst),
  ],
  [
    'callbacks',
    ({ clues: { kind, path } }) => /^(set|array)$/.test(kind) && path.at(-1)?.type === 'closure',
  ],
  ['dictionary', ({ clues: { kind, path } }) => kind === 'object' && isEntryOfDictionary(path)],
];

/** @param {import('../types').Step[]} path */
function isEntryOfDictionary(path) {
  const [owner, entry] = path.slice(-2);
  return Boolean(entry && (entry.isKey || entry.edgeType === 'element' || owner.type === 'array'));
}

/**
 * @param {Subject} subject
 * @param {import('../source/sources.js').Sources} sources
 * @returns {import('../text/advice-text.js').Pattern}
 */
const patternOf = (subject, sources) =>
  PATTERNS.find(([, matches]) => matches(subject, sources))?.[0] ?? subject.clues.kind;

module.exports = { patternOf };
