'use strict';
// The code of a running server is hot, and V8 charges what an inlined function makes to its caller. A
// snapshot has no stacks at all. This finds the missing function in the code.
const { attempt } = require('../source/attempt.js');
const { declarationOf } = require('../source/declarations.js');
const { isProgram, isUsersFrame } = require('../source/packages.js');
const { firstNamedStep } = require('../source/path-names.js');
const { functionOf, recordedFrame } = require('../source/places.js');
const { SiteFinder } = require('../source/site.js');
const { calledName, enclosingFunction, nameOf, ownNodes } = require('../source/syntax.js');
const { kindOf } = require('../source/structures.js');

/** @typedef {import('../source/calls.js').Code} Code */
/** @typedef {import('../source/site.js').Clues} Clues */
/** @typedef {import('../source/sources.js').Sources} Sources */
/** @typedef {import('../source/stores.js').Store} Store */

/**
 * The stack with a function put in outside those that it calls, such as a library's or a constructor.
 * @param {Sources} sources
 * @param {Clues} clues
 * @param {Code} missing
 */
function withFrameOf(sources, { stack, script }, missing) {
  const called = new Set(ownNodes(missing.node).flatMap((node) => calledName(node) ?? []));
  const isLibrarys = script !== missing.script.name;
  const inner = stack.findLastIndex((frame) => {
    const callee = functionOf(sources, frame)?.node;
    return (isLibrarys && frame.file === script) || (callee && called.has(nameOf(callee)));
  });
  const outer = stack.findIndex((frame, at) => at > inner && isProgram(frame));
  // Without any of the program's, it is inside whatever of Node's has called it.
  return stack.toSpliced(outer < 0 ? inner + 1 : outer, 0, recordedFrame(missing));
}

/**
 * The one statement that adds to the holder, apart from those that fill it where it is declared.
 * @param {Sources} sources
 * @param {Clues} clues
 * @param {Store[]} stores
 */
function onlyStore(sources, clues, stores) {
  const declared = declarationOf(sources, clues.path[firstNamedStep(clues)]);
  const later = stores.filter(
    ({ node }) => !declared || enclosingFunction(node) !== enclosingFunction(declared.node),
  );
  return [stores, later].find((some) => some.length === 1)?.[0];
}

/** @param {Store} store What it is given was then made before its function was called. */
const storesParameters = ({ script, values }) =>
  values.every((value) => script.syntax?.variableOf(value)?.defs[0]?.type === 'Parameter');

/**
 * @param {Sources} sources
 * @param {Clues} clues
 * @param {import('../types').Frame | null} ownFunction The function that each entry is, or has.
 */
function restoredStack(sources, clues, ownFunction) {
  const { stack } = clues;
  const { lines, code } = new SiteFinder(sources, []).find(clues);
  const hasUsers = stack.some((frame) => isUsersFrame(sources.frame(frame)));
  const closure = functionOf(sources, ownFunction);
  const store = onlyStore(sources, clues, code.stores);
  // A method is the same for all entries, and says nothing about who made one.
  const isMadeForEach = closure?.node.parent && !closure.node.parent.kind;
  // Without any new object, it is the holder's storage that grows, which is the store's doing.
  const isMadeElsewhere =
    store && clues.itemClass && (lines.site?.exact || storesParameters(store));
  const mayBeMaker = store && !(hasUsers && isMadeElsewhere);
  const statement = (isMadeForEach && closure) || (mayBeMaker && store);
  if (!statement) return stack;
  const maker = { script: statement.script, node: enclosingFunction(statement.node) };
  const isMissing =
    maker.node.parent && !stack.some((frame) => functionOf(sources, frame)?.node === maker.node);
  if (!isMissing) return stack;
  // A module's body runs once and is never inlined, so the stack is of something else.
  return maker.script.isModuleBody(maker.node)
    ? [recordedFrame(maker)]
    : withFrameOf(sources, clues, maker);
}

/**
 * @param {Sources} sources
 * @param {Pick<import('../observe/history.js').SeenHolder, 'row' | 'contents' | 'keeper'>} holder
 * @returns {Pick<import('../verdict/looks').Row, 'stack' | 'specimen'>}
 */
function restoreInlined(sources, { row, contents, keeper }) {
  if (keeper) return keeper;
  const specimen = row.specimen ?? contents.entry;
  const clues = { ...row, kind: kindOf(row), specimen };
  return attempt(
    () => ({ specimen, stack: restoredStack(sources, clues, contents.function) }),
    () => row,
  );
}

module.exports = { restoreInlined };
