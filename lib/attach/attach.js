'use strict';
// Arms processes that were started without heapline.
const { fork } = require('node:child_process');
const { once } = require('node:events');
const { join } = require('node:path');
const { armedThreads } = require('../capture/control-client.js');
const { codedError, rebuild, throwIfAborted } = require('../errors.js');
const { isNode, workingProcesses } = require('./family.js');
const { argumentsOf, checkReachable, readLink, statusOf } = require('./proc.js');

/** @typedef {import('./visit.js').Order} Order */
/**
 * @typedef {object} Attached
 * @property {number} pid
 * @property {string} command
 * @property {number[]} threadIds Those that are armed now.
 * @property {boolean} wasArmed
 * @property {string} [dir] Where its files go, unless it armed itself.
 * @property {string[]} notes
 */

/**
 * @param {number} pid
 * @param {boolean} followsLaunchers
 * @returns {number[]} At least one.
 */
function processesBehind(pid, followsLaunchers) {
  if (process.platform !== 'linux')
    throw codedError(
      'UNSUPPORTED',
      `Attaching needs Linux, but this is ${process.platform}. Start the process with \`node -r heapline/register\`.`,
    );
  checkReachable(pid, 'OUT_OF_REACH');
  if (!statusOf(pid)) throw codedError('OUT_OF_REACH', `Process ${pid} has ended. Check the id.`);
  const found = followsLaunchers ? workingProcesses(pid) : [pid].filter(isNode);
  if (found.length > 0) return found;
  if (!readLink(pid, 'exe'))
    throw codedError(
      'OUT_OF_REACH',
      `Process ${pid} was left alone: the system hides what it is, as it does once a process has changed its user or has capabilities. Run this command as root.`,
    );
  throw codedError(
    'NOT_NODE',
    `Process ${pid} was left alone: it is ${readLink(pid, 'exe')}, ${followsLaunchers ? 'and no Node program runs in it or below it' : 'which runs no Node program'}. Check the id.`,
  );
}

/**
 * @param {Order} order
 * @param {AbortSignal} signal
 * @returns {Promise<import('./visit.js').Visit>}
 */
async function sendVisitor(order, signal) {
  const visitor = fork(join(__dirname, 'visit.js'), [JSON.stringify(order)], {
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    execArgv: [],
    env: { ...process.env, NODE_OPTIONS: '' },
  });
  try {
    const [outcome] = await Promise.race([
      once(visitor, 'message', { signal }),
      once(visitor, 'disconnect', { signal }),
    ]);
    if (outcome?.result) return outcome.result;
    throw (
      rebuild(outcome?.error) ??
      codedError(
        'ATTACH_FAILED',
        `heapline's helper was ended while it armed process ${order.pid}. Check with \`ss -ltnp\` that no inspector is left open, and try again.`,
      )
    );
  } catch (error) {
    throwIfAborted(signal);
    throw error;
  } finally {
    if (visitor.connected) visitor.disconnect();
    visitor.unref();
  }
}

/**
 * @param {Order} order
 * @param {{ signal: AbortSignal, isRenewal: boolean }} options A renewal visits a process that was
 *   attached to before, for new settings and new Workers.
 * @returns {Promise<Attached>}
 */
async function attachTo(order, { signal, isRenewal }) {
  const { pid } = order;
  const threads = await armedThreads(pid, signal);
  const main = threads.find(({ threadId }) => threadId === 0);
  const known = { pid, command: argumentsOf(pid).join(' '), wasArmed: main !== undefined };
  if (!main || (main.isAttached && isRenewal)) {
    const { threadIds, settings, notes } = await sendVisitor(order, signal);
    return { ...known, threadIds, dir: String(settings.dir), notes };
  }
  if (Object.keys(order.settings).length > 0)
    throw codedError(
      'ALREADY_STARTED',
      `Process ${pid} has armed itself, and its settings cannot be changed from outside. Leave them out.`,
    );
  return { ...known, threadIds: threads.map(({ threadId }) => threadId), notes: [] };
}

module.exports = { attachTo, processesBehind };
