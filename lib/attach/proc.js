'use strict';
// What Linux's /proc says about another process. Reading it never disturbs that process.
const fs = require('node:fs');
const os = require('node:os');
const { codedError } = require('../errors.js');

/**
 * @typedef {object} Status
 * @property {number} parent
 * @property {number} uid This and `gid` are those by which it opens files.
 * @property {number} gid
 * @property {bigint} capabilities The effective ones, a bit each.
 * @property {number} innerPid Its id as it sees it, which differs inside a container.
 * @property {boolean} isStopped
 * @property {boolean} isTransient A fork that has yet to start its own program, or a helper of
 *   heapline's.
 * @property {boolean | undefined} catchesUsr1 Undefined if the system does not say.
 * @property {number} anonymousBytes Resident, and from no file.
 */

/**
 * A process can end, and a descriptor can be closed, between any two reads.
 * @template T
 * @param {() => T} read
 * @returns {T | undefined} Nothing if it is gone, or not this user's to read.
 */
function ifThere(read) {
  try {
    return read();
  } catch (error) {
    if (error instanceof Error && 'syscall' in error) return undefined;
    throw error;
  }
}

/** @type {(pid: number, name: string) => string} */
const readProc = (pid, name) =>
  ifThere(() => fs.readFileSync(`/proc/${pid}/${name}`, 'utf8')) ?? '';

/** @type {(pid: number, name: string) => string | undefined} */
const readLink = (pid, name) => ifThere(() => fs.readlinkSync(`/proc/${pid}/${name}`));

/**
 * @param {number} pid
 * @returns {Status | undefined} Nothing once it has ended.
 */
function statusOf(pid) {
  const text = readProc(pid, 'status');
  /** @param {string} name */
  const field = (name) => new RegExp(`^${name}:\\s*(.*)$`, 'm').exec(text)?.[1] ?? '';
  /** @param {string} name */
  const lastOf = (name) => Number(field(name).split(/\s+/).at(-1));
  if (!/^[^ZX]/.test(field('State'))) return undefined;
  const usr1 = 1n << BigInt(os.constants.signals.SIGUSR1 - 1);
  return {
    parent: Number(field('PPid')),
    uid: lastOf('Uid'),
    gid: lastOf('Gid'),
    capabilities: BigInt(`0x${field('CapEff') || 0}`),
    innerPid: lastOf('NSpid') || pid,
    isStopped: /^[Tt]/.test(field('State')),
    isTransient: field('Threads') === '1' || /^heapline-(child|attach)$/.test(field('Name')),
    catchesUsr1: field('SigCgt') ? (BigInt(`0x${field('SigCgt')}`) & usr1) !== 0n : undefined,
    anonymousBytes: 1024 * parseInt(field('RssAnon') || field('VmRSS') || '0'),
  };
}

/**
 * Whether the main thread waits in a synchronous read of a pipe, a socket or a terminal.
 * @param {number} pid
 */
const isWaitingToRead = (pid) => /read|data_wait|wait_woken/.test(readProc(pid, 'wchan'));

/** @type {(folder: string) => number[]} Lowest first. */
const numbersIn = (folder) =>
  (ifThere(() => fs.readdirSync(folder)) ?? [])
    .map(Number)
    .filter(Number.isInteger)
    .sort((a, b) => a - b);

const allProcesses = () => numbersIn('/proc');
/** @param {number} pid */
const threadsOf = (pid) => numbersIn(`/proc/${pid}/task`);
/** @param {number} pid */
const descriptorsOf = (pid) => numbersIn(`/proc/${pid}/fd`);

/**
 * How many more descriptors a process may open. The limit is on their numbers.
 * @param {number} pid
 */
function descriptorRoomOf(pid) {
  const limit = Number(/^Max open files +(\d+)/m.exec(readProc(pid, 'limits'))?.[1] ?? Infinity);
  return { limit, spare: limit - descriptorsOf(pid).filter((fd) => fd < limit).length };
}

/** @returns {Map<number, number[]>} The children of every process that has any. */
function childrenByParent() {
  const children = new Map();
  for (const pid of allProcesses()) {
    const parent = statusOf(pid)?.parent;
    if (parent !== undefined) children.set(parent, [...(children.get(parent) ?? []), pid]);
  }
  return children;
}

/**
 * @param {number} parent
 * @param {number} innerPid A child's id as the parent knows it, which may be in a container.
 * @returns {number} As we know it.
 */
function childOf(parent, innerPid) {
  if (readLink(parent, 'ns/pid') === readLink(process.pid, 'ns/pid') || !readLink(parent, 'exe'))
    return innerPid;
  const children = childrenByParent().get(parent) ?? [];
  return children.find((child) => statusOf(child)?.innerPid === innerPid) ?? 0;
}

/**
 * An environment variable as it was when the process started. Later changes do not show.
 * @param {number} pid
 * @param {string} name
 */
const variableOf = (pid, name) =>
  readProc(pid, 'environ')
    .split('\0')
    .find((entry) => entry.startsWith(`${name}=`))
    ?.slice(name.length + 1);

/** @param {number} pid */
const argumentsOf = (pid) => readProc(pid, 'cmdline').split('\0').filter(Boolean);

/**
 * A path of another process's, as we can reach it: its folders may be a container's, or private.
 * @param {number} pid
 * @param {string} file
 */
const pathThrough = (pid, file) => `/proc/${pid}/root${file}`;

/**
 * Whether a path leads to the same file for that process as for us.
 * @param {number} pid
 * @param {string} file
 */
function isSharedWith(pid, file) {
  const [ours, theirs] = [file, pathThrough(pid, file)].map((path) =>
    ifThere(() => fs.statSync(path, { bigint: true })),
  );
  return Boolean(ours && theirs && ours.dev === theirs.dev && ours.ino === theirs.ino);
}

/**
 * Whether any path may lead elsewhere for that process than for us. False if that is hidden.
 * @param {number} pid
 */
const hasOwnFiles = (pid) =>
  readLink(pid, 'root') !== undefined &&
  (readLink(pid, 'ns/mnt') !== readLink(process.pid, 'ns/mnt') || !isSharedWith(pid, '/'));

/**
 * @param {number} pid
 * @param {string} code Of the error, if it is gone or another user's.
 */
function checkReachable(pid, code) {
  const missing = codedError(code, `There is no process ${pid}. Check the id.`);
  if (pid < 1 || pid >= 2 ** 31) throw missing;
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (/** @type {NodeJS.ErrnoException} */ (error).code !== 'EPERM') throw missing;
    throw codedError(
      code,
      `Process ${pid} belongs to another user. Run this command as that user.`,
    );
  }
}

module.exports = {
  allProcesses,
  argumentsOf,
  checkReachable,
  childOf,
  childrenByParent,
  descriptorRoomOf,
  descriptorsOf,
  hasOwnFiles,
  ifThere,
  isSharedWith,
  isWaitingToRead,
  pathThrough,
  readLink,
  readProc,
  statusOf,
  threadsOf,
  variableOf,
};
