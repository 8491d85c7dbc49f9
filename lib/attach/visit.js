'use strict';
// Opens a process's inspector, arms the process through it, and closes the inspector again.
// This runs in a process of its own, so that the last step is taken even if the command is killed.
const { once } = require('node:events');
const net = require('node:net');
const { join } = require('node:path');
const { setTimeout: delay } = require('node:timers/promises');
const { codedError, isCoded, messageOf } = require('../errors.js');
const { REGISTER, checkLoadable, checkSignal, isPortTaken, takenPortText } = require('./checks.js');
const { InspectorClient, evaluate, inspectorUrlOf } = require('./inspector-client.js');
const { inspectorFlagsOf } = require('./inspector-flags.js');
const { isWaitingToRead, statusOf } = require('./proc.js');
const { isLoopback, sideListenersOf, tcpSocketsOf } = require('./sockets.js');

/** @typedef {{ pid: number, settings: import('./inside.js').Settings, timeoutMs: number }} Order */
/** @typedef {{ threadIds: number[], settings: Order['settings'], notes: string[] }} Visit */
/** @typedef {import('./sockets.js').TcpSocket} Listener */
/** @typedef {{ url: string, host: string, wasOpen: boolean }} Inspector */

/**
 * How long this helper stays after the timeout, to close an inspector that opens late. A process
 * that is blocked in native code opens it only when that code returns.
 */
const LINGER_MS = 10 * 60_000;
/**
 * If no new port has opened this long after the signal, the inspector has most likely been open all
 * along, on a port that no flag names.
 */
const SILENCE_MS = 1000;
const WORKER_MS = 5000;
/** An event loop that has not turned by then may be stuck, and is not waited for. */
const LOOP_TURN_MS = 500;

/** Why nothing has happened yet, for when the time is up. @type {() => Error} */
let explainWait;

/**
 * @param {Listener[]} listeners
 * @param {boolean} wasOpen
 * @returns {Promise<Inspector | undefined>}
 */
async function inspectorAmong(listeners, wasOpen) {
  for (const listener of listeners) {
    const url = await inspectorUrlOf(listener);
    if (url) return { url, host: listener.host, wasOpen };
  }
  return undefined;
}

/**
 * Waits until no other helper is attaching to the process, or one would close the inspector while
 * the other uses it. The lock is an abstract socket, which the kernel frees when its owner ends.
 * @param {number} pid
 */
async function takeTurn(pid) {
  explainWait = () =>
    codedError(
      'NO_INSPECTOR',
      `An earlier attempt is still waiting for the inspector of process ${pid}, which is blocked or has its own handler for SIGUSR1. Try again later, or ${REGISTER}.`,
    );
  for (; process.connected; await delay(20)) {
    const lock = net.createServer().listen(`\0heapline-attach-${pid}`).unref();
    try {
      return await once(lock, 'listening');
    } catch (error) {
      if (/** @type {NodeJS.ErrnoException} */ (error).code !== 'EADDRINUSE') throw error;
    }
  }
}

/**
 * @param {number} pid
 * @param {number} port
 * @returns {Error}
 */
const notOpened = (pid, port) =>
  isPortTaken(pid, { ...inspectorFlagsOf(pid), port })
    ? codedError('PORT_IN_USE', `Process ${pid} was not armed: ${takenPortText(port)}.`)
    : codedError(
        'NO_INSPECTOR',
        `Process ${pid} got SIGUSR1 and did not open its inspector. If it is blocked in native code, as in execSync, raise --timeout. If it has its own handler for that signal, ${REGISTER}. An inspector that opens within ${LINGER_MS / 60_000} minutes is closed again.`,
      );

/**
 * @param {number} pid
 * @returns {Promise<Inspector | undefined>} Nothing if the command has ended before the signal.
 */
async function openInspector(pid) {
  const flags = inspectorFlagsOf(pid);
  const listeners = () => tcpSocketsOf(pid).filter(({ isListening }) => isListening);
  const before = listeners();
  const sideBefore = sideListenersOf(pid);
  const expected = before.filter(({ port }) => port === flags.port);
  const open = await inspectorAmong([...expected, ...(flags.opensAtStart ? sideBefore : [])], true);
  if (open) return open;
  try {
    checkSignal(pid, flags);
  } catch (error) {
    const elsewhere = await inspectorAmong(sideBefore, true);
    if (elsewhere) return elsewhere;
    throw error;
  }
  explainWait = () =>
    codedError(
      'NO_INSPECTOR',
      `Process ${pid} was left alone: it is waiting in a synchronous read, which a signal would make fail. Raise --timeout, or ${REGISTER}.`,
    );
  while (process.connected && isWaitingToRead(pid)) await delay(20);
  if (!process.connected) return undefined;
  process.kill(pid, 'SIGUSR1');
  explainWait = () => notOpened(pid, flags.port);

  const known = new Set(before.map(({ inode }) => inode));
  const startMs = performance.now();
  for (let waitedMs = 0; statusOf(pid); waitedMs = performance.now() - startMs) {
    await delay(Math.min(5 + waitedMs / 20, 250));
    const fresh = [
      ...sideListenersOf(pid),
      ...(waitedMs < SILENCE_MS ? listeners().filter(({ port }) => port === flags.port) : []),
    ].filter(({ inode }) => !known.has(inode));
    for (const { inode } of fresh) known.add(inode);
    const inspector =
      (await inspectorAmong(fresh, false)) ??
      (await inspectorAmong(waitedMs < SILENCE_MS ? [] : sideBefore.splice(0), true));
    if (inspector) return inspector;
  }
  throw codedError('ATTACH_FAILED', `Process ${pid} has ended. Its stderr may say why.`);
}

/**
 * @param {import('./inspector-client.js').Post} post
 * @param {Order['settings']} settings
 * @returns {Promise<ReturnType<typeof import('./inside.js').armFromOutside>>}
 */
const armThread = (post, settings) =>
  evaluate(
    post,
    `require(${JSON.stringify(join(__dirname, 'inside.js'))}).armFromOutside(${JSON.stringify(settings)})`,
  );

/**
 * @param {InspectorClient} client
 * @param {Order} order
 * @returns {Promise<Visit>}
 */
async function armThreads(client, { pid, settings: changes }) {
  const { threadId, settings, problem } = await armThread(client.post, changes);
  if (problem) throw new Error(`it could not be reached afterwards (${problem})`);
  const tooLate = delay(WORKER_MS, undefined, { ref: false }).then(() =>
    Promise.reject(new Error('it is blocked in native code')),
  );
  tooLate.catch(() => {});
  const workers = await Promise.allSettled(
    (await client.workers()).map((post) => Promise.race([armThread(post, settings), tooLate])),
  );
  return {
    settings,
    threadIds: [
      threadId,
      ...workers.flatMap((one) => (one.status === 'fulfilled' ? one.value.threadId : [])),
    ],
    notes: workers.flatMap((one) =>
      one.status === 'rejected'
        ? `A Worker of process ${pid} was not armed: ${messageOf(one.reason)}.`
        : [],
    ),
  };
}

/**
 * Node answers SIGUSR1 twice: by an interrupt, and in its event loop. So a busy loop would open the
 * inspector again when it next polls, and the close has to come after that.
 * @param {InspectorClient} client
 */
async function closeInspector(client) {
  const afterPoll = `((later, close) => void later(() => later(close)))(
    require('node:timers').setImmediate, require('node:inspector').close)`;
  // A closing inspector hangs up before it can answer, so the error is expected.
  const run = (/** @type {string} */ code) => evaluate(client.post, code).catch(() => {});
  await run(afterPoll);
  await Promise.race([client.hasHungUp, delay(LOOP_TURN_MS)]);
  await run("require('node:inspector').close()");
}

/**
 * @param {Order} order
 * @returns {Promise<Visit | undefined>} Nothing if the command has ended.
 */
async function visit(order) {
  const { pid } = order;
  await takeTurn(pid);
  checkLoadable(pid);
  const inspector = await openInspector(pid);
  if (!inspector) return undefined;
  explainWait = () =>
    codedError(
      'NO_INSPECTOR',
      `Process ${pid} did not answer its inspector, so it is blocked in native code, as in execSync. Raise --timeout.`,
    );
  const client = await InspectorClient.connect(inspector.url);
  let shouldClose = !inspector.wasOpen;
  try {
    const [theirs, ours] = [await evaluate(client.post, 'process.pid'), statusOf(pid)?.innerPid];
    if (theirs !== ours) {
      shouldClose = false;
      throw new Error(`the inspector that answered is that of process ${theirs}`);
    }
    if (shouldClose && !isLoopback(inspector.host))
      throw codedError(
        'INSPECTOR_EXPOSED',
        `Process ${pid} opened its inspector on ${inspector.host}, where other machines could run code in it, so that was closed at once. Take the host out of its --inspect-port, or ${REGISTER}.`,
      );
    return process.connected ? await armThreads(client, order) : undefined;
  } finally {
    if (shouldClose) await closeInspector(client);
    client.close();
  }
}

/** @param {object} message */
const tell = (message) => new Promise((resolve) => process.send?.(message, resolve));

/** @type {(pid: number, error: unknown) => { error: { code: string, message: string } }} */
function failure(pid, error) {
  const { code, message } = isCoded(error)
    ? error
    : codedError(
        'ATTACH_FAILED',
        `Process ${pid} was not armed: ${messageOf(error).replace(/\.$/, '')}. Check that its user can read heapline's files and write to /tmp, or ${REGISTER}.`,
      );
  return { error: { code, message } };
}

/** @param {Order} order */
async function main(order) {
  process.title = `heapline-attach ${order.pid}`;
  // A supervisor may signal every process of the command's.
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => {});
  const timer = setTimeout(() => {
    tell(failure(order.pid, explainWait()));
    setTimeout(() => process.exit(), LINGER_MS);
  }, order.timeoutMs);
  const outcome = await visit(order).then(
    (result) => ({ result }),
    (error) => failure(order.pid, error),
  );
  clearTimeout(timer);
  await tell(outcome);
  process.exit();
}

main(JSON.parse(process.argv[2]));
