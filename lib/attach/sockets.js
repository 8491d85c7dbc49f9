'use strict';
// Which sockets a process has, from /proc. So we only ever connect to what is that process's own.
const fs = require('node:fs');
const { SocketAddress } = require('node:net');
const os = require('node:os');
const { laterLoopsOf } = require('./event-loops.js');
const { descriptorsOf, ifThere, readLink, readProc } = require('./proc.js');

/** @typedef {{ host: string, port: number, inode: string, isListening: boolean }} TcpSocket */

const LISTENING = '0A';
const TCP_TABLES = ['tcp', 'tcp6'];

/**
 * @param {number} pid
 * @param {number[]} [descriptors]
 */
const inodesOf = (pid, descriptors = descriptorsOf(pid)) =>
  new Set(
    descriptors.flatMap(
      (fd) => /^socket:\[(\d+)\]$/.exec(readLink(pid, `fd/${fd}`) ?? '')?.[1] ?? [],
    ),
  );

/** @param {string} text Of a table. */
const rowsIn = (text) =>
  text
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

/** @type {(address: string) => number} */
const portOf = (address) => parseInt(address.slice(-4), 16);

/** @type {(row: string[]) => TcpSocket} */
const socketOf = (row) => ({
  host: hostOf(row[1].slice(0, -5)),
  port: portOf(row[1]),
  inode: row[9],
  isListening: row[3] === LISTENING,
});

/**
 * @param {number} pid
 * @returns {TcpSocket[]} All in its network, those of other processes too.
 */
const tcpSocketsAround = (pid) =>
  TCP_TABLES.flatMap((table) => rowsIn(readProc(pid, `net/${table}`))).map(socketOf);

/**
 * Linux lists the listeners first, and a busy server's connections can take it a second to list.
 * @param {string} file
 */
function readListeners(file) {
  const [fd, piece] = [fs.openSync(file, 'r'), Buffer.allocUnsafe(4096)];
  try {
    for (let text = ''; ;) {
      const count = fs.readSync(fd, piece);
      const rows = rowsIn((text += piece.toString('latin1', 0, count)));
      if (count === 0 || rows.some((row) => row[3] !== LISTENING))
        return rows.filter((row) => row[3] === LISTENING);
    }
  } finally {
    fs.closeSync(fd);
  }
}

/** @param {number} pid */
const listenersAround = (pid) =>
  TCP_TABLES.flatMap(
    (table) => ifThere(() => readListeners(`/proc/${pid}/net/${table}`)) ?? [],
  ).map(socketOf);

/** @param {number} pid */
function tcpSocketsOf(pid) {
  const own = inodesOf(pid);
  return tcpSocketsAround(pid).filter(({ inode }) => own.has(inode));
}

/**
 * @param {number} pid
 * @param {TcpSocket} socket
 * @param {number[]} [likely] Descriptors to try first. Listing 10,000 takes 20 ms.
 */
function isSocketOf(pid, { inode }, likely = []) {
  const isIt = (/** @type {number} */ fd) => readLink(pid, `fd/${fd}`) === `socket:[${inode}]`;
  return likely.some(isIt) || descriptorsOf(pid).some(isIt);
}

/**
 * Those that a thread of the process other than the main one serves: the inspector, or a Worker.
 * @param {number} pid
 * @param {TcpSocket[]} listeners
 */
function sideListenersAmong(pid, listeners) {
  const inodes = inodesOf(pid, listeners.length > 0 ? laterLoopsOf(pid).flat() : []);
  return listeners.filter(({ inode }) => inodes.has(inode));
}

/**
 * The connections to a port that are open, or were closed within the last minute.
 * @param {number} pid
 * @returns {(port: number) => Set<number>} The ports that they come from.
 */
function readConnections(pid) {
  const rows = TCP_TABLES.flatMap((table) => rowsIn(readProc(pid, `net/${table}`)));
  return (port) =>
    new Set(
      rows.flatMap(([, here, there, state]) => {
        if (state === LISTENING) return [];
        // Only the end that has closed first stays in the table, and that can be either.
        const isLocal = here.slice(0, -5) === there.slice(0, -5);
        return portOf(here) === port
          ? portOf(there)
          : isLocal && portOf(there) === port
            ? portOf(here)
            : [];
      }),
    );
}

/**
 * @param {number} pid
 * @returns {string[]} The paths of its local sockets, as it sees them.
 */
function socketPathsOf(pid) {
  const own = inodesOf(pid);
  return rowsIn(readProc(pid, 'net/unix')).flatMap((row) => (own.has(row[6]) && row[7]) || []);
}

/** @param {string} host */
const isLoopback = (host) => /^(localhost|127(\.\d+){3}|\[?::1\]?)$/i.test(host);

module.exports = {
  isLoopback,
  isSocketOf,
  listenersAround,
  readConnections,
  sideListenersAmong,
  socketPathsOf,
  tcpSocketsOf,
};
