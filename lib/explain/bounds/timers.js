'use strict';
// The timers that are pending in a thread, and the functions that they will call.
const { LOOP, STARTS_TIMER } = require('../../source/approaches.js');
const { search, textOf } = require('../../source/changes.js');
const { callLevels } = require('../../source/inlining.js');
const { effectOfCall } = require('../../source/methods.js');
const { functionOf } = require('../../source/places.js');
const {
  calledName,
  enclosingFunction,
  isFunction,
  nameOf,
  nodesIn,
  ownNodes,
} = require('../../source/syntax.js');
const { TIMER_LISTS } = require('../../source/structures.js');

/** @typedef {import('../../source/calls.js').Code} Code */
/**
 * The pending timers that share one callback. `text` is the callback's source.
 * @typedef {{ text: string, name: string, count: number, delays: number[], repeats: boolean }} Timers
 */

const MAX_CALLS = 3;
/** The start of a callback's text is enough to find it by. */
const SEARCHED_LENGTH = 200;

/**
 * Runs in the thread under test. Node keeps a ring of timers for each delay.
 * @param {Record<string, any>} lists
 */
function describeTimers(lists) {
  /** @type {Record<string, Timers>} */
  const byCallback = Object.create(null);
  for (const list of Object.values(lists)) {
    for (let timer = list._idleNext; timer && timer !== list; timer = timer._idleNext) {
      if (typeof timer._onTimeout !== 'function') continue;
      const [text, name] = [`${timer._onTimeout}`, `${timer._onTimeout.name}`];
      const group = (byCallback[name + text] ??= {
        text,
        name,
        count: 0,
        delays: [],
        repeats: false,
      });
      group.count++;
      group.repeats ||= timer._repeat !== null;
      if (group.delays.at(-1) !== list.msecs) group.delays.push(list.msecs);
    }
  }
  return JSON.stringify(Object.values(byCallback));
}

/**
 * Node has no public list of its timers, and `process.getActiveResourcesInfo()` omits unref'd ones.
 * @param {import('./live-objects.js').LiveObjects} live
 * @returns {Promise<Timers[]>}
 */
async function pendingTimers(live) {
  const setTimer = await live.evaluate('require("node:timers").setTimeout');
  const described = await live.apply(
    await live.variable(setTimer, TIMER_LISTS.byDelay),
    describeTimers,
    undefined,
    false,
  );
  return typeof described === 'string' ? JSON.parse(described) : [];
}

/** @type {(timers: Timers, code: Code) => boolean} */
const willCall = ({ text, name }, code) =>
  name.startsWith('bound ')
    ? nameOf(code.node) !== '' && name === `bound ${nameOf(code.node)}`
    : // A method's text starts at its name, and its node at its parameters.
      text.endsWith(textOf(code));

/**
 * Whether a function may start its timer over and over: in a loop that waits, or by naming itself.
 * @param {Code} code
 */
function mayRestartTimer({ node }) {
  const name = nameOf(node);
  return (
    ownNodes(node).some(
      (one) => LOOP.test(one.type) && ownNodes(one).some(({ type }) => type === 'AwaitExpression'),
    ) ||
    (name !== '' && nodesIn(node.body).some((one) => one.name === name))
  );
}

/**
 * All that these timers run, as far as the holder's scripts show.
 * @param {Timers} timers
 * @param {import('./holder-code.js').HolderCode} code
 */
function nodesRunBy(timers, { sources, scripts }) {
  const [, boundName] = /^bound (.*)/.exec(timers.name) ?? [];
  return search(scripts, boundName ?? timers.text.slice(0, SEARCHED_LENGTH), isFunction)
    .filter((callback) => willCall(timers, callback))
    .flatMap((callback) => [...callLevels(sources, callback, () => true, MAX_CALLS)].flat())
    .flatMap(({ node }) => ownNodes(node));
}

/** @type {(timers: Timers, code: import('./holder-code.js').HolderCode) => boolean} */
const removesSomething = (timers, code) =>
  nodesRunBy(timers, code).some(
    (node) => node.operator === 'delete' || (node.callee && effectOfCall(node) === 'removes'),
  );

/**
 * Whether each of these timers fires once and starts no other, as far as the code shows.
 * @param {Timers} timers
 * @param {import('./holder-code.js').HolderCode} code That of the holder, which here is Node's list
 *   of these timers.
 */
function firesOnce(timers, code) {
  const starters = code.row.stack
    .flatMap((frame) => functionOf(code.sources, frame) ?? [])
    .filter(({ node }) => isFunction(node))
    .slice(0, MAX_CALLS);
  const startsAgain = nodesRunBy(timers, code)
    .map(calledName)
    .some((name) => name === 'refresh' || STARTS_TIMER.test(String(name)));
  return starters.length > 0 && !startsAgain && !starters.some(mayRestartTimer);
}

/** @type {(timers: Timers, code: import('./holder-code.js').HolderCode) => boolean} */
function isInScripts({ text, name }, { scripts }) {
  const [, boundName] = /^bound (.+)/.exec(name) ?? [];
  return scripts.some(({ code }) => code?.text.includes(boundName ?? text));
}

/**
 * The timers that the code starts with some functions as their callbacks. It stands in for the pending
 * ones where there is no debugger to ask.
 * @param {Code[]} callbacks
 * @param {import('./holder-code.js').HolderCode} code
 * @param {import('./expression-values.js').ExpressionValues} values
 * @returns {Promise<(Timers & { comeWithWork: boolean })[]>}
 */
async function timersInCode(callbacks, { changes, sources }, values) {
  const adding = changes
    .filter(({ effect }) => effect === 'adds')
    .flatMap(({ approaches }) => approaches);
  const startsTimer = (/** @type {Code['node']} */ node) =>
    node?.type === 'CallExpression' && STARTS_TIMER.test(String(calledName(node)));
  const found = [];
  for (const { script, node } of new Map(callbacks.map((one) => [one.node, one])).values()) {
    const name = nameOf(node);
    /** @param {Code['node']} call As in `setInterval(this.sweep.bind(this), …)`. */
    const isGiven = (call) =>
      startsTimer(call) &&
      call.arguments[0] &&
      !isFunction(call.arguments[0]) &&
      nodesIn(call.arguments[0]).some((one) => one.name === name);
    const [call] = startsTimer(node.parent)
      ? [{ script, node: node.parent }]
      : sources.budget.aside('bounds', () => (name ? search([script], name, isGiven) : []));
    const delay =
      call?.node.arguments[1] && (await values.numberOf({ script, node: call.node.arguments[1] }));
    if (!(delay > 0)) continue;
    const repeats = calledName(call.node) === 'setInterval';
    const isWithAdding =
      adding.length === 0 || adding.some(({ from }) => from.node === enclosingFunction(call.node));
    found.push({
      text: textOf({ script, node }),
      name: '',
      count: 1,
      delays: [delay],
      repeats,
      comeWithWork: !repeats && isWithAdding,
    });
  }
  return found;
}

module.exports = {
  isInScripts,
  timersInCode,
  pendingTimers,
  willCall,
  firesOnce,
  removesSomething,
};
