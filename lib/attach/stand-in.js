'use strict';
// Lends a file or a folder of ours to a process that has its own files, as in another container.
//
// A process may follow the links under /proc of another that has its user and group, and no more
// capabilities. So a stand-in of that kind holds what is lent. It has no environment, and lives until
// its input closes, which also happens if the command is killed.
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const { codedError, messageOf } = require('../errors.js');
const { readLink, statusOf } = require('./proc.js');

/** Root gets its capabilities back with each program that it starts, unless they are bounded. */
const WITHOUT_CAPABILITIES = ['setpriv', '--bounding-set=-all', '--inh-caps=-all'];

/**
 * Whether our stand-in would show under that process's /proc.
 * @param {number} pid
 */
const canLendTo = (pid) =>
  readLink(pid, 'ns/pid') === readLink(process.pid, 'ns/pid') &&
  fs.existsSync(`/proc/${pid}/root/proc/${process.pid}`);

/**
 * @param {number} pid Of the borrower.
 * @param {{ file?: string, folder?: string }} lent The folder becomes the borrower's user's.
 * @returns {Promise<{ pid: number, file: string, folder: string, end: () => Promise<unknown> }>} With the paths
 *   as the borrower reaches them.
 */
async function lendTo(pid, { file, folder }) {
  const [ours, { uid, gid, capabilities } = ours ?? {}] = [statusOf(process.pid), statusOf(pid)];
  const hasMore = uid === 0 && Boolean((ours?.capabilities ?? 0n) & ~(capabilities ?? 0n));
  const [program, ...args] = [...(hasMore ? WITHOUT_CAPABILITIES : []), 'cat'];
  const descriptor = file === undefined ? 'ignore' : fs.openSync(file, 'r');
  try {
    if (folder) fs.chownSync(folder, Number(uid), Number(gid));
    const standIn = /** @type {import('node:child_process').ChildProcessWithoutNullStreams} */ (
      spawn(program, args, {
        uid,
        gid,
        cwd: folder ?? '/',
        env: {},
        detached: true,
        stdio: ['pipe', 'pipe', 'ignore', descriptor],
      })
    );
    await once(standIn, 'spawn');
    const ended = once(standIn, 'exit');
    standIn.stdin.on('error', () => {}).write('ready');
    await once(standIn.stdout, 'readable');
    if (!standIn.stdout.read()) throw new Error(`${program} failed`);
    return {
      pid: Number(standIn.pid),
      file: `/proc/${standIn.pid}/fd/3`,
      folder: `/proc/${standIn.pid}/cwd`,
      // One that outlived us would fall to the container's first process, which may never reap it.
      end() {
        standIn.stdin.end();
        return ended;
      },
    };
  } catch (error) {
    throw codedError(
      'OUT_OF_REACH',
      `Process ${pid} cannot see this command's files, and they could not be lent to it: ${messageOf(error)}. Run the command as root or as user ${uid}, in an image that has cat${hasMore ? " and util-linux's setpriv" : ''}.`,
    );
  } finally {
    if (descriptor !== 'ignore') fs.closeSync(descriptor);
  }
}

module.exports = { canLendTo, lendTo };
