'use strict';
// Which sockets a process has, from /proc. So we only ever connect to what is that process's own.
const fs = require('node:fs');
const { SocketAddress } = require('node:net');
const os = require('node:os');
const { ifThere, readLink, readProc } = require('./proc.js');

/** @typedef {{ host: string, port: number, inode: string, isListening: boolean }} TcpSocket */

const LISTENING = '0A';
/**
 * Node's first three event loops are for tracing, for V8's tasks and for the main thread. Any later
 * one is the inspector's or a Worker's.
 */
const FIRST_LOOPS = 3;

/**
 * @param {number} pid
 * @returns {{ fd: number, link: string }[]} Lowest first.
 */
const descriptorsOf = (pid) =>
  (ifThere(() => fs.readdirSync(`/proc/${pid}/fd`)) ?? [])
    .map((fd) => ({ fd: Number(fd), link: readLink(pid, `fd/${fd}`) ?? '' }))
    .sort((a, b) => a.fd - b.fd);

/** @param {{ link: string }[]} descriptors */
const inodesOf = (descriptors) =>
  new Set(descriptors.flatMap(({ link }) => /^socket:\[(\d+)\]$/.exec(link)?.[1] ?? []));

/** @type {(pid: number, table: string) => string[][]} */
const rowsOf = (pid, table) =>
  readProc(pid, `net/${table}`)
    .split('\n')
    .slice(1, -1)
    .map((line) => line.trim().split(/\s+/));

/** @param {string} hex Words of four bytes, each in this machine's byte order. */
function hostOf(hex) {
  const bytes = Buffer.from(hex, 'hex');
  if (os.endianness() === 'LE') bytes.swap32();
  if (bytes.length === 4) return bytes.join('.');
  const address = bytes.toString('hex').replace(/(.{4})(?=.)/g, '$1:');
  return new SocketAddress({ address, family: 'ipv6' }).address;
}

/**
 * @param {number} pid
 * @returns {TcpSocket[]} All in its network, those of other processes too.
 */
const tcpSocketsAround = (pid) =>
  [...rowsOf(pid, 'tcp'), ...rowsOf(pid, 'tcp6')].map((row) => {
    const [address, port] = row[1].split(':');
    return {
      host: hostOf(address),
      port: parseInt(port, 16),
      inode: row[9],
      isListening: row[3] === LISTENING,
    };
  });

/** @param {number} pid */
function tcpSocketsOf(pid) {
  const own = inodesOf(descriptorsOf(pid));
  return tcpSocketsAround(pid).filter(({ inode }) => own.has(inode));
}

/**
 * The listeners that a thread other than the main one serves: the inspector's, or a Worker's.
 * @param {number} pid
 */
function sideListenersOf(pid) {
  const descriptors = descriptorsOf(pid);
  const polled = descriptors
    .filter(({ link }) => link === 'anon_inode:[eventpoll]')
    .slice(FIRST_LOOPS)
    .flatMap(({ fd }) => readProc(pid, `fdinfo/${fd}`).match(/(?<=^tfd: *)\d+/gm) ?? [])
    .map(Number);
  const inodes = inodesOf(descriptors.filter(({ fd }) => polled.includes(fd)));
  if (inodes.size === 0) return [];
  return tcpSocketsAround(pid).filter(({ inode, isListening }) => isListening && inodes.has(inode));
}

/**
 * @param {number} pid
 * @returns {string[]} The paths of its local sockets, as it sees them.
 */
function socketPathsOf(pid) {
  const own = inodesOf(descriptorsOf(pid));
  return rowsOf(pid, 'unix').flatMap((row) => (own.has(row[6]) && row[7]) || []);
}

/** @param {string} host */
const isLoopback = (host) => /^(localhost|127(\.\d+){3}|\[?::1\]?)$/i.test(host);

module.exports = { isLoopback, sideListenersOf, socketPathsOf, tcpSocketsAround, tcpSocketsOf };
