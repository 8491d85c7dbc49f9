'use strict';
// Where armed processes listen for `heapline capture`. See src/capture/control_socket.h.

/**
 * Not under TMPDIR, which a service and a shell seldom agree on.
 * @param {number} [uid]
 */
const socketFolder = (uid = process.geteuid?.()) => `/tmp/heapline-${uid}`;

module.exports = { socketFolder };
