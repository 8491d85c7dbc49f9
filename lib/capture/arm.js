'use strict';
// Arms this thread for captures on demand. Everything after that is native.
const diagnostics = require('node:diagnostics_channel');
const os = require('node:os');
const path = require('node:path');
const { isMainThread, threadId } = require('node:worker_threads');
const { native } = require('../native/load.js');
const { checkOptions, is, toPath, withDefault } = require('../options.js');
const { OWN_FOLDER } = require('../native/own-folder.js');
const { socketFolder, socketSuffix } = require('./control-socket.js');
const { makeKnownObjects } = require('./known-objects.js');
const { heapLimitBytes } = require('./memory.js');
const { SNAPSHOT_RULES, knownCodeIf, orderFrom } = require('./snapshot.js');

/** Node keeps SIGUSR1 for its debugger, and the rest cannot be caught or mean a fault. */
const SIGNALS = [
  'SIGUSR2',
  'SIGHUP',
  'SIGINT',
  'SIGQUIT',
  'SIGTERM',
  'SIGALRM',
  'SIGURG',
  'SIGWINCH',
  'SIGIO',
  'SIGPWR',
  'SIGTTIN',
  'SIGTTOU',
  'SIGXCPU',
  'SIGVTALRM',
  'SIGBREAK',
].filter((name) => name in os.constants.signals);

const ARM_RULES = {
  dir: withDefault(is.path, '.'),
  signal: withDefault(
    is.oneOf([...SIGNALS, 'none']),
    SIGNALS.includes('SIGUSR2') ? 'SIGUSR2' : 'none',
  ),
  kind: withDefault(is.oneOf(['snapshot', 'profile', 'timeline']), 'snapshot'),
  durationMs: withDefault(is.number(1, 2 ** 31), 30_000),
  stacks: withDefault(is.boolean, false),
  gzip: withDefault(is.boolean, false),
  onOom: withDefault(is.boolean, false),
  heapThresholdBytes: withDefault(is.number(1, 2 ** 53), 0),
  rssThresholdBytes: withDefault(is.number(1, 2 ** 53), 0),
  maxFiles: withDefault(is.integer(1), 10),
  maxBytes: withDefault(is.number(1, 2 ** 53), 10 * 2 ** 30),
  ...SNAPSHOT_RULES,
};

/**
 * Keeps the addon's list of cluster workers up to date. Loading `node:cluster` fixes its settings,
 * so it is not loaded until the program has done so or has started a child.
 */
function followCluster() {
  const update = () =>
    native.setFollowers(
      ...Object.values(/** @type {any} */ (require('node:cluster')).workers ?? {}).map(
        (worker) => worker.process.pid ?? 0,
      ),
    );
  /** @param {any} message */
  const onChild = (message) =>
    queueMicrotask(() => {
      if (!message.process.connected) return;
      update();
      message.process.once('exit', () => queueMicrotask(update));
    });
  diagnostics.subscribe('child_process', onChild);
  if (/** @type {any} */ (process).moduleLoadList?.includes('NativeModule cluster')) update();
  return () => diagnostics.unsubscribe('child_process', onChild);
}

/**
 * @param {import('../types').ArmOptions | undefined} options
 * @param {{ isAttached: boolean }} origin Whether `heapline attach` asks, and not the program.
 * @returns {{ disarm: () => void, problem: string }} The problem is why `heapline capture` cannot
 *   reach this process, if it cannot.
 */
function armThread(options, { isAttached }) {
  const { dir, signal, redact, ...settings } = checkOptions('arm', options, ARM_RULES);
  const problem = native.arm({
    ...settings,
    ...orderFrom('arm', settings),
    // `heapline diagnose` needs the walker, whichever engine writes the files.
    knownObjects: makeKnownObjects(),
    heapLimitBytes: heapLimitBytes(),
    dir: path.resolve(toPath(dir)),
    signal: os.constants.signals[/** @type {NodeJS.Signals} */ (signal)] ?? 0,
    knownCode: knownCodeIf(redact),
    threadId,
    ownFolder: OWN_FOLDER,
    isAttached,
    socketFolder: socketFolder(),
    socketSuffix: socketSuffix(),
  });
  // Node, and libraries that clean up on exit, take a signal without a listener to be fatal.
  const listener = () => {};
  if (isMainThread && signal !== 'none') process.on(signal, listener);
  const unfollow = isMainThread ? followCluster() : undefined;
  let isArmed = true;
  return {
    problem,
    disarm() {
      if (!isArmed) return;
      isArmed = false;
      unfollow?.();
      process.off(signal, listener);
      native.disarm();
    },
  };
}

/** @type {typeof import('../types').arm} */
function arm(options) {
  const { disarm, problem } = armThread(options, { isAttached: false });
  if (problem && isMainThread)
    console.error(
      `heapline: \`heapline capture\` cannot reach process ${process.pid} (${problem}). The other triggers work.`,
    );
  return { disarm };
}

module.exports = { arm, armThread, ARM_RULES };
