'use strict';
const fs = require('node:fs');
const { Option } = require('commander');
const { checkDescriptors } = require('../attach/checks.js');
const { checkReachable, childOf, isSharedWith, pathThrough } = require('../attach/proc.js');
const { askProcess } = require('../attach/control-client.js');
const { codedError, isCoded } = require('../errors.js');
const { printable } = require('../text/printable.js');
const { attachAll, withAttachFlags } = require('./attach.js');
const { EXIT, act, parse, reportFailure } = require('./command.js');

/** @typedef {{ pid: number, threadId: number, file: string, engine?: string, engineReason?: string, deleted?: string[], code: string, message: string }} Result */

/**
 * @param {number} pid
 * @param {string} file As that process knows it.
 */
const asWeKnowIt = (pid, file) =>
  file && !isSharedWith(pid, file) && fs.existsSync(pathThrough(pid, file))
    ? pathThrough(pid, file)
    : file;

/**
 * @param {number} pid
 * @param {string} line
 * @param {AbortSignal} signal
 * @returns {Promise<Result[]>} Its threads' and its cluster workers'. Its main thread's is last.
 */
async function request(pid, line, signal) {
  const notArmed = codedError(
    'NOT_ARMED',
    `Process ${pid} is not armed, or was armed by another user, and was left alone. Add --attach, or start it with \`node -r heapline/register\`.`,
  );
  checkReachable(pid, 'NOT_ARMED');
  const text = (await askProcess(pid, line, signal))?.toString();
  if (!text) checkDescriptors(pid);
  if (text === undefined) throw notArmed;
  if (text === '')
    throw codedError(
      'CAPTURE_FAILED',
      `Process ${pid} ended before its capture was done. Its stderr may say why.`,
    );
  /** @type {{ followers: number[], results: Result[] }} */
  const { followers, results } = JSON.parse(text);
  if (results.length === 0) throw notArmed;
  const others = await requestAll(
    followers.map((follower) => childOf(pid, follower)),
    line,
    (worker) =>
      request(worker, line, signal).catch((error) =>
        isCoded(error, 'NOT_ARMED') ? [] : Promise.reject(error),
      ),
  );
  return [
    ...others,
    ...results
      .map((result) => ({ ...result, pid, file: asWeKnowIt(pid, result.file) }))
      .sort((a, b) => b.threadId - a.threadId),
  ];
}

/**
 * Snapshots go one by one, to spare memory. Recordings would take too long that way.
 * @param {number[]} pids
 * @param {string} line
 * @param {(pid: number) => Promise<Result[]>} ask
 */
async function requestAll(pids, line, ask) {
  if (!line.startsWith('snapshot')) return (await Promise.all(pids.map(ask))).flat();
  const results = [];
  for (const pid of pids) results.push(...(await ask(pid)));
  return results;
}

/** @param {import('commander').Command} program */
function addTo(program) {
  const command = program
    .command('capture')
    .description('ask a running process for a file, and print its path')
    .argument('<pid>', "the process; a cluster's primary brings its workers", parse.count)
    .addOption(
      new Option('--kind <kind>', 'what to capture')
        .choices(['snapshot', 'profile', 'timeline'])
        .default('snapshot'),
    )
    .option(
      '--duration <time>',
      'how long to record a profile or a timeline: milliseconds, or as in 90s',
      parse.duration,
      30_000,
    )
    .option('--strings', "keep the program's data in the file")
    .option('--attach', 'first arm it, if it was started without heapline');
  act(
    withAttachFlags(command),
    async ([pid], { kind, duration, attach, strings, ...flags }, context) => {
      const attached = attach ? await attachAll(pid, flags, context) : undefined;
      const pids = attached?.processes.map((one) => one.pid) ?? [pid];
      context.show(`waiting for the ${kind} of process ${pids.join(', ')}`);
      const line = `${kind} ${Math.min(Math.round(duration), 2 ** 31)}${strings ? ' strings' : ''}\n`;
      const results = await requestAll(pids, line, (one) => request(one, line, context.signal));
      const errors = results
        .filter((result) => result.code)
        .map((result) =>
          codedError(
            result.code,
            `Process ${result.pid}, thread ${result.threadId}: ${result.message}`,
          ),
        );
      const files = results
        .filter((result) => result.file)
        .map(({ pid, threadId, file, engine, engineReason }) => ({
          pid,
          threadId,
          file,
          ...(engine && { engine }),
          ...(engineReason && { engineReason }),
        }));
      if (files.length === 0) throw errors[0];
      errors.forEach(reportFailure);
      for (const reason of new Set(files.flatMap((file) => file.engineReason ?? [])))
        console.error(`heapline: used V8's generator, because ${printable(reason)}.`);
      const deleted = results.flatMap((result) => result.deleted ?? []);
      for (const file of deleted)
        console.error(
          `heapline: deleted ${printable(file)}, to keep within the limits of its folder.`,
        );
      return {
        data: { kind, file: files.at(-1)?.file, files, deleted },
        status: errors.length > 0 || attached?.failures ? EXIT.failed : EXIT.fine,
        text: () => files.map(({ file }) => printable(file)).join('\n'),
      };
    },
  );
}

module.exports = { addTo };
