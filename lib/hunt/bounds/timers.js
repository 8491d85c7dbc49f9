'use strict';
// The timers that are pending in a thread, and the functions that they will call.
const { LOOP, STARTS_TIMER } = require('../../source/approaches.js');
const { targetOf } = require('../../source/calls.js');
const { search, textOf } = require('../../source/changes.js');
const { functionOf } = require('../../source/places.js');
const { calledName, isFunction, nameOf, nodesIn, ownNodes } = require('../../source/syntax.js');
const { TIMER_LISTS } = require('../../verdict/structures.js');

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
 * The function and those that it calls.
 * @param {import('../../source/sources.js').Sources} sources
 * @param {Code} code
 * @returns {Code[]}
 */
const withCallees = (sources, code, depth = 0) => [
  code,
  ...(depth < MAX_CALLS ? ownNodes(code.node) : [])
    .filter((node) => node.type === 'CallExpression')
    .flatMap((node) => targetOf(sources, { ...code, node }) ?? [])
    .flatMap((callee) => withCallees(sources, callee, depth + 1)),
];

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
 * Whether each of these timers fires once and starts no other, as far as the code shows.
 * @param {Timers} timers
 * @param {import('./holder-code.js').HolderCode} code That of the holder, which here is Node's list
 *   of these timers.
 */
function firesOnce(timers, { sources, scripts, row }) {
  const starters = row.stack
    .flatMap((frame) => functionOf(sources, frame) ?? [])
    .filter(({ node }) => isFunction(node))
    .slice(0, MAX_CALLS);
  const [, boundName] = /^bound (.*)/.exec(timers.name) ?? [];
  const startsAgain = search(
    scripts,
    boundName ?? timers.text.slice(0, SEARCHED_LENGTH),
    isFunction,
  )
    .filter((callback) => willCall(timers, callback))
    .flatMap((callback) => withCallees(sources, callback))
    .flatMap(({ node }) => ownNodes(node).map(calledName))
    .some((name) => name === 'refresh' || STARTS_TIMER.test(String(name)));
  return starters.length > 0 && !startsAgain && !starters.some(mayRestartTimer);
}

module.exports = { pendingTimers, willCall, firesOnce };
