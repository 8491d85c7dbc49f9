'use strict';
// Arms processes that were started without heapline.
const { fork } = require('node:child_process');
const { once } = require('node:events');
const { accessSync, constants, statSync } = require('node:fs');
const { dirname, join } = require('node:path');
const { armedThreads } = require('./control-client.js');
const { codedError, rebuild, throwIfAborted } = require('../errors.js');
const { isNode, workingProcesses } = require('./family.js');
const {
  argumentsOf,
  checkReachable,
  ifThere,
  pathThrough,
  readLink,
  statusOf,
} = require('./proc.js');

/**
 * `dir` is empty for a process whose working directory has been deleted.
 * @typedef {Pick<import('../types').ArmOptions, 'gzip' | 'strings' | 'redact' | 'onOom'> & { dir?: string }} Settings
 */
/**
 * @typedef {object} Attached
 * @property {number} pid
 * @property {string} command The program, without its arguments.
 * @property {number[]} threadIds Those that are armed now.
 * @property {import('./visit.js').Visit['missed']} missed
 * @property {number[]} [systemThreads] Any Worker on one of these is armed or missed.
 * @property {boolean} wasArmed
 * @property {string} [dir] Where its files go, unless it armed itself.
 * @property {number} [inspectorOpenMs]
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
      `Process ${pid} was left alone: the system hides what it is, as it does once a process has changed its user or has capabilities. Run this command as root, and in a container with the capability SYS_PTRACE.`,
    );
  throw codedError(
    'NOT_NODE',
    `Process ${pid} was left alone: it is ${readLink(pid, 'exe')}, ${followsLaunchers ? 'and no Node program runs in it or below it' : 'which runs no Node program'}. Check the id.`,
  );
}

/**
 * @param {import('./visit.js').Order} order
 * @param {AbortSignal} signal
 * @returns {Promise<import('./visit.js').Visit>}
 */
async function sendVisitor(order, signal) {
  require('../native/load.js'); // The helper needs it, and could not say that it is missing.
  const visitor = fork(join(__dirname, 'visit.js'), [JSON.stringify(order)], {
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    execArgv: [],
  });
  const exited = new Promise((resolve) => visitor.on('exit', resolve));
  try {
    const [outcome] = await Promise.race([
      // What NODE_OPTIONS preloads into the helper may send messages of its own.
      new Promise((resolve) =>
        visitor.on(
          'message',
          (/** @type {any} */ sent) => sent?.heapline && resolve([sent.heapline]),
        ),
      ),
      once(visitor, 'disconnect', { signal }),
    ]);
    if (outcome?.result) {
      // Left behind, it would fall to the first process, which in a container may never reap it.
      await exited;
      return outcome.result;
    }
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
 * As the process itself knows it. Empty if it has been deleted.
 * @param {number} pid
 */
function workingDirectoryOf(pid) {
  const [folder = '', root = '/'] = [readLink(pid, 'cwd'), readLink(pid, 'root')];
  if (!ifThere(() => statSync(`/proc/${pid}/cwd`).nlink)) return '';
  return root === '/' ? folder : folder.slice(root.length) || '/';
}

/**
 * Nobody is there to be told when a snapshot at the heap limit finds no place.
 * @param {number} pid
 * @param {string} folder As the process knows it. It is made when it is needed.
 */
function checkWritable(pid, folder) {
  try {
    accessSync(pathThrough(pid, folder), constants.W_OK);
  } catch (error) {
    const { code } = /** @type {NodeJS.ErrnoException} */ (error);
    if (code === 'ENOENT' && folder !== '/') checkWritable(pid, dirname(folder));
    if (code === 'EROFS')
      throw codedError(
        'UNWRITABLE',
        `Process ${pid} was left alone: ${folder} is read-only for it, so a snapshot at its heap limit would have no place. Name a volume of its own with --dir.`,
      );
  }
}

/**
 * @param {number} pid
 * @param {object} how
 * @param {Settings} how.settings What is left out stays as an earlier visit has set it.
 * @param {boolean} how.isRenewal Visit a process that was attached to before, for new settings and
 *   new Workers.
 * @param {boolean} [how.needsFolder] It is going to write files.
 * @param {number} how.timeoutMs
 * @param {AbortSignal} how.signal
 * @returns {Promise<Attached>}
 */
async function attachTo(pid, { settings: changes, isRenewal, needsFolder, timeoutMs, signal }) {
  const threads = await armedThreads(pid, signal);
  const main = threads.find(({ threadId }) => threadId === 0);
  const known = { pid, command: argumentsOf(pid)[0] ?? '', wasArmed: main !== undefined };
  const hasChanges = Object.keys(changes).length > 0;
  if (main && !main.isAttached && hasChanges)
    throw codedError(
      'ALREADY_STARTED',
      `Process ${pid} has armed itself, and its settings cannot be changed from outside. Leave them out.`,
    );
  if (main && !(main.isAttached && isRenewal))
    return { ...known, threadIds: threads.map(({ threadId }) => threadId), missed: [], notes: [] };
  const earlier = { ...main?.settings, ...(changes.strings && { redact: false }) };
  const settings = { ...earlier, dir: earlier.dir || workingDirectoryOf(pid), ...changes };
  if (needsFolder && !settings.dir)
    throw codedError(
      'UNWRITABLE',
      `Process ${pid} was left alone: its working directory has been deleted, so its files have no place. Name one with \`heapline attach --dir\`.`,
    );
  if (changes.onOom) checkWritable(pid, settings.dir);
  const task = { call: /** @type {const} */ ('arm'), settings, replacesSettings: hasChanges };
  const visit = await sendVisitor({ pid, task, timeoutMs }, signal);
  const { threadIds, missed, systemThreads, inspectorOpenMs, notes } = visit;
  return { ...known, threadIds, missed, systemThreads, dir: settings.dir, inspectorOpenMs, notes };
}

/** @type {(pid: number, missed: Attached['missed']) => string[]} */
const notesOnMissed = (pid, missed) =>
  missed.map(
    ({ threadId, problem }) => `Worker ${threadId} of process ${pid} was not armed: ${problem}.`,
  );

module.exports = { attachTo, notesOnMissed, processesBehind, sendVisitor };
