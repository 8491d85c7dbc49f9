'use strict';
// Runs a command of heapline's in a child, so that nothing which it starts can touch the protocol's
// stdin or stdout.
const { fork } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const path = require('node:path');
const { codedError, throwIfAborted } = require('../../errors.js');

/** @typedef {{ progress?: string, failure?: string }} News */

/** A child's own words on why it gave no result. */
class CommandFailure extends Error {}

/**
 * @param {string[]} args
 * @param {object} how
 * @param {string} how.output The file for what it prints.
 * @param {string} [how.cwd]
 * @param {import('../command.js').Context} context
 */
async function runCommand([name, ...args], { output, cwd = '.' }, { signal, show }) {
  throwIfAborted(signal);
  if (!fs.statSync(cwd, { throwIfNoEntry: false })?.isDirectory())
    throw codedError('INVALID_OPTION', `cwd must be a folder, but there is none at ${cwd}.`);
  const stdout = fs.openSync(output, 'w');
  const child = fork(path.join(__dirname, '../heapline.js'), [name, '--json', ...args], {
    cwd,
    stdio: ['ignore', stdout, 'ignore', 'ipc'],
  });
  fs.closeSync(stdout);
  /** @type {string[]} */
  const failures = [];
  child.on('message', (/** @type {{ heapline: News }} */ { heapline: { progress, failure } }) =>
    failure ? failures.push(failure) : show(String(progress)),
  );
  const stop = () => child.kill('SIGTERM');
  signal.addEventListener('abort', stop);
  const [status, signalName] = await once(child, 'close');
  signal.removeEventListener('abort', stop);
  throwIfAborted(signal);
  if (fs.statSync(output).size === 0)
    throw new CommandFailure(
      failures.join('\n') || `heapline ${name} ended with ${signalName ?? status}.`,
    );
  return failures;
}

module.exports = { CommandFailure, runCommand };
