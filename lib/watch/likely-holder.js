'use strict';
// Takes a forked snapshot, and has another process look for the holder in it.
const { execFile } = require('node:child_process');
const fs = require('node:fs/promises');
const os = require('node:os');
const path = require('node:path');
const { promisify } = require('node:util');
const { writeSnapshot } = require('../capture/snapshot.js');
const { messageOf } = require('../errors.js');

const CLI = path.join(__dirname, '../cli/heapline.js');
const ANALYSIS_TIMEOUT_MS = 600_000;

/**
 * @param {number} liveBytes What the leak has kept since the watch began.
 * @param {{ snapshot: true | string, redact: boolean, sourceMaps: string[] | false }} options
 * @returns {Promise<Pick<import('../types').WatchedLeak, 'holder' | 'path' | 'file' | 'snapshotError'>>}
 */
async function findLikelyHolder(liveBytes, { snapshot, redact, sourceMaps }) {
  let file;
  try {
    if (snapshot !== true) await fs.mkdir(snapshot, { recursive: true });
    ({ file } = await writeSnapshot({
      file: snapshot === true ? os.tmpdir() : snapshot,
      mode: 'fork',
      redact,
    }));
    const flags = sourceMaps
      ? sourceMaps.flatMap((folder) => ['--source-maps', folder])
      : ['--no-source-maps'];
    const { stdout } = await promisify(execFile)(
      process.execPath,
      [CLI, 'summary', file, '--json', '--top', '0', ...flags],
      {
        env: { ...process.env, NODE_OPTIONS: '' },
        timeout: ANALYSIS_TIMEOUT_MS,
      },
    );
    /** @type {import('../types').Suspect[]} */
    const suspects = JSON.parse(stdout).suspects;
    /** @param {(typeof suspects)[0]} suspect */
    const misfit = ({ heldBytes }) => Math.abs(Math.log(heldBytes / liveBytes));
    // The holder has at least what the leak has kept, and the nearest in size is the likeliest.
    const [best] = suspects
      .filter(({ heldBytes }) => heldBytes > liveBytes / 2)
      .sort((a, b) => misfit(a) - misfit(b));
    return {
      ...(best && { holder: best.holder, path: best.path }),
      ...(snapshot !== true && { file }),
    };
  } catch (error) {
    return { snapshotError: messageOf(error) };
  } finally {
    if (file && snapshot === true) await fs.rm(file, { force: true });
  }
}

module.exports = { findLikelyHolder };
