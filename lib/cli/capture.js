'use strict';
const fs = require('node:fs');
const net = require('node:net');
const { Option } = require('commander');
const { socketFolder } = require('../capture/control-socket.js');
const { codedError, isCoded, throwIfAborted } = require('../errors.js');
const { printable } = require('../text/printable.js');
const { EXIT, act, parse, reportFailure } = require('./command.js');

/** @typedef {{ pid: number, threadId: number, file: string, engine?: string, engineReason?: string, code: string, message: string }} Result */

/** @param {number} pid */
function ownerOf(pid) {
  try {
    process.kill(pid, 0);
  } catch (error) {
    const isOthers = /** @type {NodeJS.ErrnoException} */ (error).code === 'EPERM';
    throw codedError(
      'NOT_ARMED',
      isOthers
        ? `Process ${pid} belongs to another user. Run this command as that user.`
        : `There is no process ${pid}. Check the id.`,
    );
  }
  return fs.statSync(`/proc/${pid}`, { throwIfNoEntry: false })?.uid;
}

/**
 * @param {number} pid
 * @param {string} line
 * @param {AbortSignal} signal
 * @returns {Promise<Result[]>} Its threads' and its cluster workers'. Its main thread's is last.
 */
async function request(pid, line, signal) {
  const notArmed = codedError(
    'NOT_ARMED',
    `Process ${pid} is not armed, and was left alone: a signal would have killed it. Start it with \`node -r heapline/register\`.`,
  );
  const socket = net.connect({ path: `${socketFolder(ownerOf(pid))}/${pid}`, signal });
  socket.write(line);
  const text = await socket.toArray().then(Buffer.concat, (error) => {
    throwIfAborted(signal);
    if (error.syscall === 'connect') throw notArmed;
    return Buffer.alloc(0);
  });
  if (text.length === 0)
    throw codedError(
      'CAPTURE_FAILED',
      `Process ${pid} ended before its capture was done. Its stderr may say why.`,
    );
  /** @type {{ followers: number[], results: Result[] }} */
  const { followers, results } = JSON.parse(String(text));
  if (results.length === 0) throw notArmed;
  /** @param {number} worker */
  const ask = (worker) =>
    request(worker, line, signal).catch((error) =>
      isCoded(error, 'NOT_ARMED') ? [] : Promise.reject(error),
    );
  const others = [];
  // Snapshots go one by one, to spare memory. Recordings would take too long that way.
  if (line.startsWith('snapshot')) for (const worker of followers) others.push(await ask(worker));
  else others.push(...(await Promise.all(followers.map(ask))));
  return [
    ...others.flat(),
    ...results.map((result) => ({ ...result, pid })).sort((a, b) => b.threadId - a.threadId),
  ];
}

/** @param {import('commander').Command} program */
function addTo(program) {
  const command = program
    .command('capture')
    .description('ask a process that runs with heapline/register for a file, and print its path')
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
    );
  act(command, async ([pid], { kind, duration }, { signal, show }) => {
    if (pid < 1 || pid >= 2 ** 31)
      throw codedError('NOT_ARMED', `There is no process ${pid}. Check the id.`);
    show(`waiting for the ${kind} of process ${pid}`);
    const results = await request(
      pid,
      `${kind} ${Math.min(Math.round(duration), 2 ** 31)}\n`,
      signal,
    );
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
    return {
      data: { kind, file: files.at(-1)?.file, files },
      status: errors.length > 0 ? EXIT.failed : EXIT.fine,
      text: () => files.map(({ file }) => printable(file)).join('\n'),
    };
  });
}

module.exports = { addTo };
