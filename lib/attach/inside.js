'use strict';
// The one file that `heapline attach` loads into a process, in each of its threads.
const { threadId } = require('node:worker_threads');
const { armThread } = require('../capture/arm.js');

/** @typedef {Pick<import('../types').ArmOptions, 'dir' | 'gzip' | 'redact' | 'onOom'>} Settings */

/** @type {{ settings: Settings, disarm: () => void } | undefined} */
let armed;

/**
 * @param {Settings} changes What is left out stays as an earlier call set it.
 * @returns {{ threadId: number, settings: Settings, problem: string }}
 */
function armFromOutside(changes) {
  const settings = { dir: process.cwd(), ...armed?.settings, ...changes };
  armed?.disarm();
  armed = undefined;
  const { disarm, problem } = armThread({ ...settings, signal: 'none' }, { isAttached: true });
  if (problem) disarm();
  else armed = { settings, disarm };
  return { threadId, settings, problem };
}

module.exports = { armFromOutside };
