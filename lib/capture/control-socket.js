'use strict';
// Where armed processes listen for `heapline capture`. See src/capture/triggers/control_socket.h.
const fs = require('node:fs');

/** The number of the machine's own PID namespace, which is the same on every Linux. */
const FIRST_NAMESPACE = '4026531836';

/**
 * Not under TMPDIR, which a service and a shell seldom agree on.
 * @param {number} [uid]
 */
const socketFolder = (uid = process.geteuid?.()) => `/tmp/heapline-${uid}`;

/**
 * What follows a process's id in its socket's name. Containers can share /tmp, and have the same
 * ids.
 * @param {number | 'self'} [pid]
 */
function socketSuffix(pid = 'self') {
  try {
    const namespace = String(fs.statSync(`/proc/${pid}/ns/pid`).ino);
    return namespace === FIRST_NAMESPACE ? '' : `-${namespace}`;
  } catch {
    // The system has no namespaces, or does not show them.
    return '';
  }
}

/** @param {string} path As /proc/net/unix has it, where an abstract socket's starts with an at sign. */
const isSocketPath = (path) => /^@?\/tmp\/heapline-\d+\/\d+(-\d+)?\.*$/.test(path);

module.exports = { isSocketPath, socketFolder, socketSuffix };
