'use strict';
// Runs the user's command to its end, with their stdin, output and signals.
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const { setTimeout: sleep } = require('node:timers/promises');
const { codedError, messageOf } = require('../errors.js');
const { preloading } = require('../preload/option.js');
const { Strays } = require('./strays.js');

/** How long a signal to the whole group may take to end the bystander. */
const GROUP_SIGNAL_MS = 200;

/**
 * A terminal or `timeout` signals the whole process group, and then the command must not get the
 * signal a second time. Node cannot tell whether a signal went to the group, so an idle `cat` is
 * started in the same group: if the signal ends that too, it did.
 * @param {import('node:child_process').ChildProcess} child
 */
function passSignalsTo(child) {
  const startBystander = () =>
    spawn('cat', { stdio: ['pipe', 'ignore', 'ignore'] }).on('error', () => {});
  let bystander = startBystander();
  let isOver = false;
  return {
    /** @param {NodeJS.Signals} name */
    async pass(name) {
      const witness = bystander;
      await sleep(GROUP_SIGNAL_MS);
      if (isOver) return;
      if (!witness.signalCode) child.kill(name);
      else if (witness === bystander) bystander = startBystander();
    },
    stop() {
      isOver = true;
      bystander.kill();
    },
  };
}

/**
 * @param {string[]} command
 * @param {object} how
 * @param {import('./following.js').RunSettings} how.settings
 * @param {boolean} how.keepsStdout Keep stdout for the report, and send the command's to stderr.
 * @param {import('../cli/command.js').Context['divertSignals']} how.divertSignals
 */
async function runCommand([program, ...args], { settings, keepsStdout, divertSignals }) {
  const strays = new Strays(settings);
  const child = spawn(program, args, {
    env: preloading({ file: require.resolve('./preload.js'), settings }, args),
    stdio: ['inherit', keepsStdout ? 2 : 'inherit', 'inherit'],
  });
  const signals = passSignalsTo(child);
  let isInterrupted = false;
  divertSignals((name) => {
    isInterrupted = true;
    void signals.pass(name);
  });
  if (child.pid) void strays.watch(child.pid);
  try {
    const [status, signal] = /** @type {[number | null, string | null]} */ (
      await once(child, 'exit')
    );
    const unfollowed = strays.stop(status === 0);
    return {
      pid: Number(child.pid),
      status,
      signal,
      isInterrupted,
      unfollowed,
      notes: strays.notes,
    };
  } catch (error) {
    throw codedError(
      'COMMAND_FAILED',
      `The command could not start (${messageOf(error)}). Check its name, and put \`npx\` before a package's.`,
    );
  } finally {
    signals.stop();
    divertSignals(undefined);
  }
}

module.exports = { runCommand };
