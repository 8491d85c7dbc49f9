'use strict';
// Arms this thread for captures on demand. Everything after that is native.
const diagnostics = require('node:diagnostics_channel');
const path = require('node:path');
const { isMainThread, threadId } = require('node:worker_threads');
const { native } = require('../native/load.js');
const { toPath } = require('../options.js');
const { armSettings } = require('./arm-settings.js');
const { thisProcess } = require('./snapshot.js');
const { socketFolder, socketSuffix } = require('./control-socket.js');
const { OLD_SPACE_MB } = require('./heap-limit.js');
const { makeKnownObjects } = require('./known-objects.js');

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

/** @type {typeof import('../types').arm} */
function arm(options) {
  const { dir, signalName: signal, ...settings } = armSettings(options, thisProcess());
  const problem = native.arm({
    ...settings,
    dir: path.resolve(toPath(dir)),
    // `heapline diagnose` needs the walker, whichever engine writes the files.
    knownObjects: makeKnownObjects(),
    oldSpaceMb: OLD_SPACE_MB,
    threadId,
    socketFolder: socketFolder(),
    socketSuffix: socketSuffix(),
  });
  if (problem && isMainThread)
    console.error(
      `heapline: \`heapline capture\` cannot reach process ${process.pid} (${problem}). The other triggers work.`,
    );
  // Node, and libraries that clean up on exit, take a signal without a listener to be fatal.
  const listener = () => {};
  if (isMainThread && signal !== 'none') process.on(signal, listener);
  const unfollow = isMainThread ? followCluster() : undefined;
  let isArmed = true;
  return {
    disarm() {
      if (!isArmed) return;
      isArmed = false;
      unfollow?.();
      process.off(signal, listener);
      native.disarm();
    },
  };
}

module.exports = { arm };
