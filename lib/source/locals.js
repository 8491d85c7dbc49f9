'use strict';
// The heap has no name for a variable of a running function that no inner function uses. A job often
// collects its rows in one. This finds the variable in the code.
const { isProgram } = require('./packages.js');
const { firstNamedStep } = require('./path-names.js');
const { functionOf, recordedFrame } = require('./places.js');
const { storeThrough } = require('./stores.js');
const { isOnStack, isWaitingFunction } = require('./structures.js');
const { calledName, ownNodes } = require('./syntax.js');
const { isCaptured } = require('./variables.js');

/** @typedef {import('./calls.js').Code} Code */
/** @typedef {import('./sources.js').Sources} Sources */
/** @typedef {import('./syntax.js').AstNode} AstNode */
/** @typedef {import('./path-names.js').RecordedStep} Step */
/** @typedef {import('./path-names.js').RecordedHolder & { stack?: import('../types').Frame[] }} Row */

/** @type {[made: RegExp, byExpressionOrCall: RegExp][]} The class of a value, where the code shows it. */
const CLASS_BY_CODE = [
  [
    /^Array$/,
    /^(ArrayExpression|(flatM|m)ap|filter|flat|split|toSorted|toArray|all|allSettled|entries|values)$/,
  ],
  [/^(Object|\{.*)$/s, /^ObjectExpression$/],
  [/^string$/, /^(Literal|TemplateLiteral|join|stringify|toString|repeat|text)$/],
  [/^Buffer$/, /^(alloc\w*|toBuffer)$/],
];

/** @param {Step} step */
const classOf = ({ type, name }) => (type.endsWith('string') ? 'string' : name);

/**
 * @param {AstNode | undefined} value
 * @param {string} className
 * @returns {boolean | undefined} Nothing if the code does not show it.
 */
function makes(value, className) {
  if (!value) return undefined;
  if (value.type === 'AwaitExpression') return makes(value.argument, className);
  if (value.type === 'NewExpression') return calledName(value) === className;
  const owner = value.callee?.object?.name;
  if (owner === 'Array' || owner === 'Buffer') return owner === className;
  if (value.type === 'Literal' && value.value === null) return undefined;
  return CLASS_BY_CODE.find(([, code]) => code.test(calledName(value) ?? value.type))?.[0].test(
    className,
  );
}

/**
 * The functions whose frames have the object at this step.
 * @param {Sources} sources
 * @param {Row} row
 * @param {number} at
 * @returns {Code[]}
 */
function framesAround(sources, { path }, at) {
  const owner = path.slice(0, at).findLast(({ type }) => type !== 'array' && type !== 'hidden');
  const isWaiting = owner && isWaitingFunction({ holder: { root: owner } });
  const frames = isWaiting ? [owner.origin] : (path[at].runningIn ?? []);
  return frames.flatMap((frame) => (frame && isProgram(frame) && functionOf(sources, frame)) || []);
}

/**
 * V8 has one frame for a function and all that it has inlined, but the samples' stacks have each.
 * @param {Sources} sources
 * @param {Row} row
 * @returns {Code[]}
 */
function framesOfSamples(sources, { stack = [] }) {
  // What `rows.map(parse)` collects is in a frame of V8's, and not in a variable of `parse`.
  const calls = stack.slice(0, stack.findLastIndex(isProgram) + 1);
  const builtIn = calls.findLastIndex(({ file }) => file === '');
  return calls.slice(builtIn + 1).flatMap((frame) => functionOf(sources, frame) ?? []);
}

/**
 * A function's own variables that can have an object of this class.
 * @param {Code} code
 * @param {string} className
 * @param {boolean} isWaiting
 * @returns {{ code: Code, node: AstNode, signs: number }[]} The best sign is being added to, then being made as one, then being the result of any call.
 */
function candidatesIn(code, className, isWaiting) {
  const { script, node: body } = code;
  // A function this long is a factory or a wrapper, and its inner functions use its variables.
  if (script.syntax?.isPartial(body) && !script.isModuleBody(body)) return [];
  const waits = ownNodes(body).filter(
    ({ type }) => isWaiting && /^(Await|Yield)Expression$/.test(type),
  );
  const lastWaitEnd = waits.length > 0 ? Math.max(...waits.map(({ end }) => end)) : Infinity;
  return ownNodes(body).flatMap((node) => {
    const variable = script.syntax?.declares(node) && script.syntax.variableOf(node);
    if (!variable || isCaptured(variable)) return [];
    const init = node.parent.id === node ? node.parent.init : undefined;
    const fits = makes(init, className);
    const holder = /** @type {any} */ ({ kind: 'object' });
    const isAddedTo = variable.references.some(
      (use) => storeThrough({ script, node: use.identifier }, holder)[0],
    );
    // A waiting function has yet to get to the end of its last wait.
    if (init?.end >= lastWaitEnd) return [];
    const signs = fits ? 2 : Number(Boolean(init?.argument?.callee ?? init?.callee));
    return fits !== false && signs + Number(isAddedTo) > 0
      ? [{ code, node, signs: signs + 3 * Number(isAddedTo) }]
      : [];
  });
}

/**
 * @template {Row} Some
 * @param {Sources} sources
 * @param {Some} row
 * @returns {Some} With the function's name, and with the variable's if just one fits.
 */
function withLocalName(sources, row) {
  const { holder, path, holderId } = row;
  const at =
    holder.root.kind === 'string'
      ? path.findIndex(({ id }) => id === holderId)
      : firstNamedStep(row);
  if (holder.root.kind === 'variable' || at < 1) return row;
  const frames = framesAround(sources, row, at);
  const isRunning = isOnStack({ holder: { root: path[at - 1] } });
  /** @param {Code[]} functions */
  function bestIn(functions) {
    const found = [...new Map(functions.map((code) => [code.node, code])).values()]
      .flatMap((code) =>
        sources.budget.aside('callees', () => candidatesIn(code, classOf(path[at]), !isRunning)),
      )
      .sort((a, b) => b.signs - a.signs);
    return found[0]?.signs > (found[1]?.signs ?? 0) ? found[0] : undefined;
  }
  const best = bestIn(frames) ?? (isRunning ? bestIn(framesOfSamples(sources, row)) : undefined);
  const code = best?.code ?? frames.at(-1);
  if (!code) return row;
  const seenFrom = recordedFrame(code);
  const step = { ...path[at], ...(!code.script.isModuleBody(code.node) && { localOf: seenFrom }) };
  if (!best) return { ...row, path: path.with(at, step) };
  const { name, start } = best.node;
  const variable = {
    seenFrom,
    nameOffset: start,
    viewerId: 0,
    scopesOut: 0,
    neighbours: [],
    isExport: false,
  };
  return {
    ...row,
    holder: { ...holder, root: { kind: 'variable', name } },
    path: path.with(at, { ...step, edgeType: 'context', edge: name, variable }),
  };
}

module.exports = { withLocalName };
