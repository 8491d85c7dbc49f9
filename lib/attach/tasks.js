'use strict';
// What a visit can have the binary do in each thread of a process.
const { armSettings } = require('../capture/arm-settings.js');
const { socketFolder, socketSuffix } = require('../capture/control-socket.js');
const { oldSpaceMbIn } = require('../capture/heap-limit.js');
const { engineFromEnvironment } = require('../capture/snapshot-options.js');

/**
 * To `arm` leaves a thread that is armed as it is, unless that `replacesSettings`. To `follow` is
 * for `heapline run`, which gives the settings of each thread but for its id.
 * @typedef {{ call: 'arm', settings: import('./attach.js').Settings, replacesSettings: boolean }
 *   | { call: 'follow', settings: { stem: string }, followed: number[] }} Task
 */
/** @typedef {ReturnType<typeof import('./inside.js').describeProcess>} Facts */

/**
 * @param {Task} task
 * @param {number} pid As we know it.
 * @param {Facts} facts
 * @returns {(threadId: number) => Pick<import('./inside.js').Load, 'call' | 'settings'> | undefined}
 *   Nothing for a thread that is to be left out.
 */
function plan(task, pid, { uid, env, commandLine }) {
  const oldSpaceMb = oldSpaceMbIn(commandLine);
  const order = { forks: true, mayStop: true, ...engineFromEnvironment('heapline run', env) };
  if (task.call === 'follow')
    return (threadId) => {
      const stem = `${task.settings.stem}-${threadId}`;
      const settings = { ...order, ...task.settings, stem, oldSpaceMb, threadId };
      return task.followed.includes(threadId) ? undefined : { call: task.call, settings };
    };
  const { dir, ...options } = task.settings;
  const settings = {
    ...armSettings({ ...options, signal: 'none' }, { canFork: true, env }),
    knownObjects: undefined,
    dir,
    oldSpaceMb,
    isAttached: true,
    replacesSettings: task.replacesSettings,
    socketFolder: socketFolder(uid),
    socketSuffix: socketSuffix(pid),
  };
  return (threadId) => ({ call: task.call, settings: { ...settings, threadId } });
}

module.exports = { plan };
