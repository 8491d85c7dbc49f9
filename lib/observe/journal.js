'use strict';
// Reads what the threads of a command have left in its folder. See src/capture/looks/journal.h.
const fs = require('node:fs');
const path = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { statusOf } = require('../attach/proc.js');
const { throwIfAborted } = require('../errors.js');
const { toFile } = require('../source/disk.js');

/** @typedef {import('./readings.js').ThreadMemory} ThreadMemory */
/** @typedef {import('./peak.js').PeakLook} PeakLook */
/** @typedef {{ kind: 'start', atMs: number, pid: number, threadId: number, node: string, startedAtMs: number }} Start */
/** @typedef {{ kind: 'reading', memory: ThreadMemory } & import('./readings.js').ProcessMemory} Reading */
/**
 * A census is noted when its child is forked. `writer` is that child's process id, and the file
 * appears only if the child succeeds. One that was taken for a peak has the number of that `look`.
 * Whoever opens it first notes its `weight`.
 * @typedef {{ kind: 'census', atMs: number, number: number, samplingInterval: number, memory: ThreadMemory, file: string, writer: number, look?: number, weight?: import('./peak.js').Weight }} Census
 */
/**
 * Only a main thread has these.
 * @typedef {{ kind: 'native', atMs: number, profile: import('./native-history.js').NativeProfile | null }} Native
 */
/**
 * A `refusal` means that the thread could not be followed at all, and a `failure` that one census
 * failed.
 * @typedef {{ kind: 'refusal' | 'failure', atMs: number, message: string }} Problem
 */
/** @typedef {Start | Reading | Census | Native | Problem | ({ kind: 'peak', atMs: number } & PeakLook) | { kind: 'limit' | 'exit', atMs: number }} Event */
/**
 * @typedef {Omit<Start, 'kind' | 'atMs'> & {
 *   readings: Reading[], censuses: Census[], natives: Native[], peakLooks: PeakLook[], problem?: string,
 *   isRefused: boolean, endMs: number, exitMs: number, hasDiedAtLimit: boolean, isRunning: boolean,
 * }} Journal `exitMs` is Infinity if it was killed, or still runs.
 */

/**
 * V8 can report its heap limit and then find room after all. A thread that gave more readings than
 * this afterwards did not die of the limit.
 */
const READINGS_WHILE_DYING = 3;

/**
 * Waits for a census's file. The child that writes it can outlive the process that forked it.
 * @param {Census} census
 * @param {AbortSignal} signal
 */
async function isWritten({ file, writer }, signal) {
  while (!fs.existsSync(file) && statusOf(writer)?.isTransient) {
    throwIfAborted(signal);
    await sleep(5);
  }
  return fs.existsSync(file);
}

/**
 * @param {string} file
 * @param {AbortSignal} signal
 * @returns {Promise<Journal | undefined>} Nothing if its first line is not there yet.
 */
async function readJournal(file, signal) {
  // A process that is killed can leave half a line.
  const lines = fs.readFileSync(file, 'utf8').split('\n').slice(0, -1);
  const events = lines.map((line) => /** @type {Event} */ (JSON.parse(line)));
  /** @type {<Kind extends Event['kind']>(kind: Kind) => (Event & { kind: Kind })[]} */
  const all = (kind) => /** @type {any} */ (events.filter((event) => event.kind === kind));
  const [[start], [limit], [exit], [refusal]] = [
    all('start'),
    all('limit'),
    all('exit'),
    all('refusal'),
  ];
  if (!start) return undefined;
  const readings = all('reading');
  /** @type {Census[]} */
  const censuses = [];
  // Of several attempts at one file, the last has written it.
  for (const census of new Map(all('census').map((one) => [one.file, one])).values())
    if (await isWritten(census, signal)) censuses.push(census);
  censuses.sort((a, b) => a.number - b.number);
  const failure = all('failure').findLast(({ atMs }) => atMs > (censuses.at(-1)?.atMs ?? 0));
  return {
    pid: start.pid,
    threadId: start.threadId,
    node: start.node,
    startedAtMs: start.startedAtMs,
    peakLooks: [...new Map(all('peak').map((one) => [one.look, one])).values()].sort(
      (a, b) => a.look - b.look,
    ),
    readings,
    censuses,
    natives: all('native'),
    problem: (refusal ?? failure)?.message,
    isRefused: Boolean(refusal),
    endMs: events.reduce((latest, { atMs }) => Math.max(latest, atMs), 0),
    isRunning: start.threadId === 0 && !exit && statusOf(start.pid)?.isTransient === false,
    exitMs: exit?.atMs ?? Infinity,
    hasDiedAtLimit:
      Boolean(limit) &&
      !exit &&
      readings.filter(({ atMs }) => atMs > limit.atMs).length <= READINGS_WHILE_DYING,
  };
}

/** @type {(folder: string, ending: string) => string[]} */
const filesIn = (folder, ending) =>
  fs
    .readdirSync(folder)
    .filter((name) => name.endsWith(ending))
    .map((name) => path.join(folder, name));

/**
 * @param {string} folder
 * @param {AbortSignal} signal
 */
async function readJournals(folder, signal) {
  const journals = [];
  for (const file of filesIn(folder, '.journal')) journals.push(await readJournal(file, signal));
  return journals.flatMap((journal) => journal ?? []);
}

/**
 * The scripts as they ran. See src/walker/census/script_texts.h.
 * @param {string} folder
 * @returns {(script: string) => string | undefined}
 */
function savedScripts(folder) {
  /** @type {Map<string, string> | undefined} */
  let texts;
  /** @type {(file: string) => [string, string]} */
  const read = (file) => {
    const text = fs.readFileSync(file, 'utf8');
    const end = text.indexOf('\n');
    return [toFile(text.slice(0, end)), text.slice(end + 1)];
  };
  return (script) => (texts ??= new Map(filesIn(folder, '.script').map(read))).get(toFile(script));
}

module.exports = { readJournals, savedScripts };
