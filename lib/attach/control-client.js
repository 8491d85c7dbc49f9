'use strict';
// Talks to an armed process over its socket. See src/capture/triggers/control_socket.h.
const { once } = require('node:events');
const fs = require('node:fs');
const net = require('node:net');
const { addAbortSignal } = require('node:stream');
const { ifThere, pathThrough, statusOf } = require('./proc.js');
const { socketPathsOf } = require('./sockets.js');
const { codedError, isCoded, throwIfAborted } = require('../errors.js');
const { isSocketPath, socketFolder, socketSuffix } = require('../capture/control-socket.js');

const STOPPED = { checkMs: 500, checks: 10 };

/**
 * The process's own sockets say where it listens, even if it has a private /tmp or has changed its
 * user since. Where those cannot be read, the usual place is tried.
 * @param {number} pid
 */
function socketsToTry(pid) {
  const owner = ifThere(() => fs.statSync(`/proc/${pid}`).uid);
  const own = socketPathsOf(pid).filter(isSocketPath);
  return new Set([
    ...own.map((path) => (path.startsWith('@') ? `\0${path.slice(1)}` : pathThrough(pid, path))),
    `${socketFolder(owner)}/${pid}${socketSuffix()}`,
  ]);
}

/**
 * The kernel accepts a connection even for a process that is stopped, which would never answer.
 * @param {net.Socket} socket
 * @param {number} pid
 */
function failIfStopped(socket, pid) {
  let checks = 0;
  const timer = setInterval(() => {
    checks = statusOf(pid)?.isStopped ? checks + 1 : 0;
    if (checks >= STOPPED.checks)
      socket.destroy(
        codedError(
          'OUT_OF_REACH',
          `Process ${pid} is stopped. Let it go on, with \`kill -CONT ${pid}\`.`,
        ),
      );
  }, STOPPED.checkMs).unref();
  socket.on('close', () => clearInterval(timer));
}

/**
 * @param {number} pid
 * @param {string} line The request.
 * @param {AbortSignal} signal
 * @returns {Promise<net.Socket | undefined>} Nothing if it does not listen.
 */
async function connectTo(pid, line, signal) {
  for (const path of socketsToTry(pid)) {
    const socket = addAbortSignal(signal, net.connect(path));
    try {
      await once(socket, 'connect');
      socket.write(line);
      failIfStopped(socket, pid);
      return socket;
    } catch {
      throwIfAborted(signal);
    }
  }
  return undefined;
}

/**
 * @param {number} pid
 * @param {string} line
 * @param {AbortSignal} signal
 * @returns {Promise<Buffer | undefined>} Nothing if it does not listen. Empty if it hung up.
 */
async function askProcess(pid, line, signal) {
  const socket = await connectTo(pid, line, signal);
  const chunks = await socket
    ?.toArray()
    .catch((error) => (isCoded(error) ? Promise.reject(error) : []));
  throwIfAborted(signal);
  return chunks && Buffer.concat(chunks);
}

/**
 * @param {number} pid
 * @param {AbortSignal} signal
 * @returns {Promise<{ threadId: number, isAttached: boolean, settings?: import('./attach.js').Settings }[]>}
 */
async function armedThreads(pid, signal) {
  const answer = await askProcess(pid, 'status 0\n', signal);
  return answer?.length ? JSON.parse(String(answer)).threads : [];
}

module.exports = { armedThreads, askProcess, connectTo };
