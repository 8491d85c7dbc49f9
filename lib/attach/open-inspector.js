'use strict';
// Finds a process's inspector, or has the process open it.
const { setTimeout: delay } = require('node:timers/promises');
const { codedError } = require('../errors.js');
const {
  REGISTER,
  checkDescriptors,
  checkSignal,
  isPortTaken,
  shortageOfDescriptors,
  takenPortText,
} = require('./checks.js');
const { inspectorUrlOf } = require('./inspector-client.js');
const { descriptorsOf, isWaitingToRead, statusOf } = require('./proc.js');
const {
  isSocketOf,
  listenersAround,
  readConnections,
  sideListenersAmong,
} = require('./sockets.js');

/** @typedef {import('./sockets.js').TcpSocket} Listener */
/**
 * @typedef {{ atMs: number, earlierPeersOf: (port: number) => Set<number> }} Opening
 * @typedef {{ url: string, listener: Listener, opening?: Opening }} Inspector
 *   `opening` is missing if it was open already.
 */

/**
 * How long the helper stays after the timeout, to close an inspector that opens late. A process
 * that is blocked in native code opens it only when that code returns.
 */
const LINGER_MS = 10 * 60_000;
/**
 * If no new port has opened this long after the signal, the inspector has most likely been open all
 * along, on a port that no flag names.
 */
const SILENCE_MS = 1000;

/**
 * @param {Listener[]} listeners
 * @returns {Promise<Inspector | undefined>}
 */
async function inspectorAmong(listeners) {
  for (const listener of listeners) {
    const url = await inspectorUrlOf(listener);
    if (url) return { url, listener };
  }
  return undefined;
}

/**
 * @param {number} pid
 * @param {import('./inspector-flags.js').InspectorFlags} flags
 * @returns {Error}
 */
function notOpened(pid, flags) {
  const shortage = shortageOfDescriptors(pid);
  if (shortage) return codedError('NO_DESCRIPTORS', `Process ${pid} was not armed: ${shortage}.`);
  return isPortTaken(pid, flags)
    ? codedError('PORT_IN_USE', `Process ${pid} was not armed: ${takenPortText(flags.port)}.`)
    : codedError(
        'NO_INSPECTOR',
        `Process ${pid} got SIGUSR1 and did not open its inspector. If it is blocked in native code, as in execSync, raise --timeout. If it has its own handler for that signal, ${REGISTER}. An inspector that opens within ${LINGER_MS / 60_000} minutes is closed again.`,
      );
}

/** @param {number} pid The system gives out the lowest that is free. */
function nextDescriptorsOf(pid) {
  const taken = new Set(descriptorsOf(pid));
  const free = [];
  for (let fd = 0; free.length < 32; fd++) if (!taken.has(fd)) free.push(fd);
  return free;
}

/**
 * Sends the signal. Any local user can connect from then on, so all that is slow comes before it.
 * @param {number} pid
 * @param {number} port Where the inspector is expected. 0 for any.
 * @param {Listener[]} sideBefore
 * @returns {Promise<Inspector>}
 */
async function signalAndFind(pid, port, sideBefore) {
  const earlierPeersOf = readConnections(pid);
  const known = new Set(listenersAround(pid).map(({ inode }) => inode));
  const likely = nextDescriptorsOf(pid);
  checkDescriptors(pid);
  process.kill(pid, 'SIGUSR1');
  const startMs = performance.now();
  for (let waitedMs = 0; statusOf(pid); waitedMs = performance.now() - startMs) {
    await delay(Math.min(1 + waitedMs / 20, 250));
    const fresh = listenersAround(pid).filter(({ inode }) => !known.has(inode));
    const expected = fresh.filter((one) => one.port === port && isSocketOf(pid, one, likely));
    const candidates = expected.length > 0 ? expected : sideListenersAmong(pid, fresh);
    const opened = await inspectorAmong(candidates);
    if (opened) return { ...opened, opening: { atMs: startMs, earlierPeersOf } };
    // An inspector that has no descriptor for our connection must be tried again, to be closed.
    if (candidates.length > 0 && !shortageOfDescriptors(pid))
      for (const { inode } of candidates) known.add(inode);
    const old = await inspectorAmong(waitedMs < SILENCE_MS ? [] : sideBefore.splice(0));
    if (old) return old;
  }
  throw codedError('ATTACH_FAILED', `Process ${pid} has ended. Its stderr may say why.`);
}

/**
 * @param {number} pid
 * @param {import('./inspector-flags.js').InspectorFlags} flags
 * @param {(explain: () => Error) => void} whileWaiting Is told why nothing has happened yet.
 * @returns {Promise<Inspector | undefined>} Nothing if the command has ended before the signal.
 */
async function openInspector(pid, flags, whileWaiting) {
  checkDescriptors(pid);
  const before = listenersAround(pid);
  const sideBefore = sideListenersAmong(pid, before);
  const expected = before.filter((one) => one.port === flags.port && isSocketOf(pid, one));
  const open = await inspectorAmong([...expected, ...(flags.opensAtStart ? sideBefore : [])]);
  if (open) return open;
  try {
    checkSignal(pid, flags);
  } catch (error) {
    const elsewhere = await inspectorAmong(sideBefore);
    if (elsewhere) return elsewhere;
    throw error;
  }
  whileWaiting(() =>
    codedError(
      'NO_INSPECTOR',
      `Process ${pid} was left alone: it is waiting in a synchronous read, which a signal would make fail. Raise --timeout, or ${REGISTER}.`,
    ),
  );
  while (process.connected && isWaitingToRead(pid)) await delay(20);
  if (!process.connected) return undefined;
  whileWaiting(() => notOpened(pid, flags));
  return signalAndFind(pid, flags.port, sideBefore);
}

module.exports = { LINGER_MS, openInspector };
