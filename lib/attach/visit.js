'use strict';
// Opens a process's inspector, loads the binary through it, and closes the inspector again.
// This runs in a process of its own, so that the last step is taken even if the command is killed.
const { once } = require('node:events');
const net = require('node:net');
const { setTimeout: delay } = require('node:timers/promises');
const { ENGINE_VARIABLES } = require('../capture/snapshot-options.js');
const { codedError, isCoded, messageOf } = require('../errors.js');
const { NO_ADDONS, REGISTER, checkLoadable } = require('./checks.js');
const { HUNG_UP, InspectorClient, ownPorts } = require('./inspector-client.js');
const { inspectorFlagsOf } = require('./inspector-flags.js');
const { LINGER_MS, openInspector } = require('./open-inspector.js');
const { threadsOf } = require('./proc.js');
const { withBinaryInReach } = require('./reach-binary.js');
const { isLoopback, listenersAround, readConnections } = require('./sockets.js');
const { plan } = require('./tasks.js');
const { ThreadVisit } = require('./thread-visit.js');

/** @typedef {{ pid: number, task: import('./tasks.js').Task, timeoutMs: number }} Order */
/**
 * @typedef {object} Visit
 * @property {number[]} threadIds Those that the task was done in.
 * @property {{ threadId: number, problem: string }[]} missed The Workers that it was not done in.
 * @property {number[]} systemThreads The system's ids of the threads that ran before the Workers were listed.
 * @property {string} node The process's version.
 * @property {number} [inspectorOpenMs] From the signal to its closing, unless it was open already.
 * @property {string[]} notes
 */
/** @typedef {import('./open-inspector.js').Inspector} Inspector */
/** @typedef {import('./reach-binary.js').Reached} Reached */

/**
 * How long an event loop may take to turn. A pool's idle Worker waits in `Atomics.wait`, where its
 * loop never does, and the inspector is open meanwhile.
 */
const LOOP_TURN_MS = { main: 250, worker: 30 };
const BLOCKED_WORKER_MS = 2000;
const RECONNECT_MS = 100;
const CUT_SHORT = "a script's timeout has hit the loading. Try again";

/** Why nothing has happened yet, for when the time is up. @type {() => Error} */
let explainWait;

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
 * @param {import('./inside.js').Loaded} loaded Of its main thread.
 */
function checkLoaded(pid, { isEnding, problem = isEnding ? CUT_SHORT : '', code }) {
  if (!problem) return;
  const cause =
    code === 'ERR_DLOPEN_DISABLED'
      ? NO_ADDONS
      : code === 'ERR_DLOPEN_FAILED'
        ? `${problem}. Check that its user can read that file`
        : problem.replace(/\.$/, '');
  throw codedError('ATTACH_FAILED', `Process ${pid} was not armed: ${cause}.`);
}

/**
 * @param {import('./inspector-client.js').Post} post
 * @param {import('./inside.js').Load} load
 * @returns {Promise<string | undefined>} What has kept it from loading. HUNG_UP if it has ended.
 */
async function loadInWorker(post, load) {
  const worker = new ThreadVisit(post, LOOP_TURN_MS.worker);
  const work = worker
    .reach()
    .then(() => worker.load(load))
    .then(({ problem, isEnding }) => (isEnding ? HUNG_UP : problem), messageOf);
  return Promise.race([work, delay(BLOCKED_WORKER_MS, 'it is blocked in native code')]);
}

/**
 * @param {InspectorClient} client
 * @param {ThreadVisit} main
 * @param {Order & { reached: Reached, facts: import('./tasks.js').Facts }} order
 * @returns {Promise<Visit>}
 */
async function loadInAll(client, main, { pid, task, reached, facts }) {
  const [loadFor, { commandLine, node }] = [plan(task, pid, facts), facts];
  const mainLoad = { ...reached, commandLine, settings: { threadId: 0 }, ...loadFor(0) };
  checkLoaded(pid, await main.load(mainLoad));
  const systemThreads = threadsOf(pid);
  const outcomes = await Promise.all(
    (await client.workers()).flatMap(({ threadId, post }) => {
      const load = loadFor(threadId);
      return load
        ? loadInWorker(post, { ...reached, commandLine, ...load }).then((problem = '') => ({
            threadId,
            problem,
          }))
        : [];
    }),
  );
  const workerIds = outcomes.flatMap(({ threadId, problem }) => (problem ? [] : threadId));
  return {
    threadIds: [...(mainLoad.call ? [0] : []), ...workerIds],
    missed: outcomes.filter(({ problem }) => problem && problem !== HUNG_UP),
    systemThreads,
    node,
    notes: [],
  };
}

/**
 * @param {InspectorClient} client
 * @param {Inspector} inspector
 * @param {Order & { reached: Reached }} order
 * @returns {Promise<Visit | undefined>} Nothing if the command has ended.
 */
async function useInspector(client, { listener, opening }, order) {
  const { pid, reached } = order;
  const main = new ThreadVisit(client.post, LOOP_TURN_MS.main);
  const facts = await main.describe(Object.keys(ENGINE_VARIABLES));
  const isExposed = opening && !isLoopback(listener.host);
  if (process.connected && !isExposed) return loadInAll(client, main, { ...order, facts });
  await main.load({ ...reached, commandLine: '', settings: { threadId: 0 } });
  if (!isExposed) return undefined;
  throw codedError(
    'INSPECTOR_EXPOSED',
    `Process ${pid} opened its inspector on ${listener.host}, where other machines could run code in it, so that was closed at once. Take the host out of its --inspect-port, or ${REGISTER}.`,
  );
}

/**
 * Does not return while the inspector listens.
 * @param {number} pid
 * @param {Inspector} inspector
 * @param {InspectorClient} [client]
 * @returns {Promise<number>} When it had closed.
 */
async function closeInspector(pid, { url, listener }, client) {
  const isOpen = () => listenersAround(pid).some(({ inode }) => inode === listener.inode);
  for (
    ;
    ;
    await delay(RECONNECT_MS), client = await InspectorClient.connect(url).catch(() => undefined)
  ) {
    if (client)
      await new ThreadVisit(client.post, LOOP_TURN_MS.main).closeInspector(client.hasHungUp);
    client?.close();
    const atMs = performance.now();
    if (!isOpen()) return atMs;
  }
}

/**
 * @param {number} pid
 * @param {number} port That of an inspector which has just been closed.
 * @param {Set<number>} earlierPeers
 */
function warnOfStrangers(pid, port, earlierPeers) {
  const strangers = [...readConnections(pid)(port)].filter(
    (peer) => !ownPorts.has(peer) && !earlierPeers.has(peer),
  );
  return strangers.length > 0
    ? `Something else connected to the inspector of process ${pid} while it was open, from port ${strangers.join(', ')}. It could have run any code there. If that was no debugger of yours, such as Chrome's chrome://inspect, treat the process as compromised.`
    : undefined;
}

/**
 * @param {Order} order
 * @returns {Promise<Visit | undefined>} Nothing if the command has ended.
 */
async function visit(order) {
  const { pid } = order;
  await takeTurn(pid);
  const flags = inspectorFlagsOf(pid);
  return withBinaryInReach(pid, checkLoadable(pid, flags), (reached) =>
    goInside({ ...order, reached }, flags),
  );
}

/**
 * @param {Order & { reached: Reached }} order
 * @param {import('./inspector-flags.js').InspectorFlags} flags
 * @returns {Promise<Visit | undefined>}
 */
async function goInside(order, flags) {
  const { pid } = order;
  const inspector = await openInspector(pid, flags, (explain) => (explainWait = explain));
  if (!inspector) return undefined;
  explainWait = () =>
    codedError(
      'NO_INSPECTOR',
      `Process ${pid} did not answer its inspector, so it is blocked in native code, as in execSync. Raise --timeout.`,
    );
  /** @type {InspectorClient | undefined} */
  let client;
  const [outcome] = await Promise.allSettled([
    InspectorClient.connect(inspector.url).then((connected) =>
      useInspector((client = connected), inspector, order),
    ),
  ]);
  const { listener, opening } = inspector;
  const inspectorOpenMs =
    opening && Math.round((await closeInspector(pid, inspector, client)) - opening.atMs);
  client?.close();
  const warning =
    opening && warnOfStrangers(pid, listener.port, opening.earlierPeersOf(listener.port));
  if (outcome.status === 'fulfilled')
    return outcome.value && { ...outcome.value, inspectorOpenMs, notes: warning ? [warning] : [] };
  const { error } = failure(pid, outcome.reason);
  throw Object.assign(new Error([error.message, warning].filter(Boolean).join(' ')), {
    code: error.code,
  });
}

/** @param {object} message */
const tell = (message) => new Promise((resolve) => process.send?.({ heapline: message }, resolve));

/** @type {(pid: number, error: unknown) => { error: { code: string, message: string } }} */
function failure(pid, error) {
  const { code, message } = isCoded(error)
    ? error
    : codedError(
        'ATTACH_FAILED',
        `Process ${pid} was not armed: ${messageOf(error).replace(/\.$/, '')}. You can ${REGISTER} instead.`,
      );
  return { error: { code, message } };
}

/** @param {Order} order */
async function main(order) {
  process.title = `heapline-attach ${order.pid}`;
  // A supervisor may signal every process of the command's.
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => {});
  const timer = setTimeout(
    () => {
      tell(failure(order.pid, explainWait()));
      setTimeout(() => process.exit(), LINGER_MS);
    },
    Math.min(order.timeoutMs, 2 ** 30),
  );
  const outcome = await visit(order).then(
    (result) => ({ result }),
    (error) => failure(order.pid, error),
  );
  clearTimeout(timer);
  await tell(outcome);
  process.exit();
}

main(JSON.parse(process.argv[2]));
