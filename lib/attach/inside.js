'use strict';
// All the JavaScript that attaching runs inside another process. The text of each function is sent
// through the inspector, so none may use anything from outside itself.
//
// The inspector interrupts whatever the thread is doing, which may be the middle of one of Node's
// own functions. So these load no module and touch no file, and wait for a quiet moment if they can.

/** @param {string[]} variables */
const describeProcess = (variables) => ({
  uid: process.geteuid?.(),
  node: process.versions.node,
  commandLine: [process.env.NODE_OPTIONS, ...process.execArgv].join(' '),
  env: Object.fromEntries(variables.map((name) => [name, process.env[name]])),
});

/**
 * @typedef {object} Load
 * @property {string} binary
 * @property {boolean} [isLent] Its path will not last.
 * @property {string} commandLine
 * @property {'arm' | 'follow'} [call] Without one, the binary only looks after vm timeouts.
 * @property {{ threadId: number, oldSpaceMb?: number }} settings For that call.
 */
/** @typedef {{ problem?: string, code?: string, isEnding?: boolean }} Loaded */

/**
 * @param {Load} order
 * @param {() => unknown} makeKnownObjects
 * @returns {Loaded}
 */
function loadBinary({ binary, isLent, commandLine, call, settings }, makeKnownObjects) {
  try {
    /** @type {{ exports: any }} */
    const addon = { exports: {} };
    process.dlopen(addon, binary);
    const native = addon.exports;
    if (!native.abi) return { isEnding: true };
    if (!native.arm) return { problem: `${binary} was built for another Node` };
    native.guardVmTimeouts();
    if (isLent) native.keepOpen(binary);
    if (!call) return {};
    native.setCommandLine(commandLine);
    if (settings.threadId > 0)
      settings.oldSpaceMb ??=
        process.getBuiltinModule?.('node:worker_threads').resourceLimits.maxOldGenerationSizeMb;
    const problem = native[call]({ ...settings, knownObjects: makeKnownObjects() });
    if (call === 'follow' && settings.threadId === 0) process.on('exit', native.finishFollowing);
    return { problem };
  } catch (error) {
    const { message, code } = /** @type {NodeJS.ErrnoException} */ (error);
    return { problem: message, code };
  }
}

/**
 * A microtask runs only when no other JavaScript is under way.
 * @param {() => unknown} work
 */
async function whenLoopTurns(work) {
  await undefined;
  return work();
}

/**
 * Node answers SIGUSR1 twice: by an interrupt, and when its event loop next polls. An inspector that
 * was closed in between opens again, and the turn in which it does can be long. So it is closed as
 * soon as Node tells of that, unless another attempt to attach has opened it in an interrupt.
 */
function closeAfterPoll() {
  const close = Reflect.get(process, '_debugEnd');
  /** @param {{ cmd?: string }} [message] */
  const closeAgain = (message) => message?.cmd === 'NODE_DEBUG_ENABLED' && queueMicrotask(close);
  process.on('internalMessage', closeAgain);
  setImmediate(() =>
    setImmediate(() => {
      process.off('internalMessage', closeAgain);
      close();
    }),
  );
}

const closeNow = () => void Reflect.get(process, '_debugEnd')();

module.exports = { closeAfterPoll, closeNow, describeProcess, loadBinary, whenLoopTurns };
