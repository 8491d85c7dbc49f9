'use strict';
// Runs the user's command to its end, with their stdin, output and signals.
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const { readProc } = require('../attach/proc.js');
const { codedError, messageOf } = require('../errors.js');
const { preloading } = require('../preload.js');
const { FOLDER_VARIABLE } = require('./folder-variable.js');

/** A terminal sends Ctrl-C to every process in its foreground, so the command has had it already. */
function isInForeground() {
  const stat = readProc(process.pid, 'stat');
  const [, , group, , , foreground] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return group === foreground;
}

/**
 * @param {string[]} command
 * @param {object} how
 * @param {string} how.folder For the journals.
 * @param {boolean} how.keepsStdout For the report alone, so the command's goes to stderr.
 * @param {import('../cli/command.js').Context['divertSignals']} how.divertSignals
 * @returns {Promise<{ pid: number, status: number | null, signal: string | null }>}
 */
async function runCommand([program, ...args], { folder, keepsStdout, divertSignals }) {
  const child = spawn(program, args, {
    env: preloading(require.resolve('./preload.js'), { [FOLDER_VARIABLE]: folder }),
    stdio: ['inherit', keepsStdout ? 2 : 'inherit', 'inherit'],
  });
  divertSignals((name) => (name === 'SIGINT' && isInForeground()) || child.kill(name));
  try {
    const [status, signal] = await once(child, 'exit');
    return { pid: Number(child.pid), status, signal };
  } catch (error) {
    throw codedError(
      'COMMAND_FAILED',
      `The command could not start (${messageOf(error)}). Check its name, and put \`npx\` before a package's.`,
    );
  } finally {
    divertSignals(undefined);
  }
}

module.exports = { runCommand };
