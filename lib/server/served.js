'use strict';
// Counts the requests that this thread takes on one port. It runs in the server, and keeps no
// reference to any of them, which would change who holds what.
const { subscribe } = require('node:diagnostics_channel');
const { HUNG_UP, UPGRADED } = require('./outcomes.js');

/**
 * The statuses are of those that have ended. `endedInAnswer` counts those whose client left after
 * the answer had begun.
 * @typedef {{ started: number, statuses: Record<string, number>, endedInAnswer: number }} Served
 */

/**
 * @param {number} port
 * @param {() => void} onFirst
 */
function countServed(port, onFirst) {
  /** @type {Served} */
  const served = { started: 0, statuses: {}, endedInAnswer: 0 };
  const start = () => served.started++ === 0 && onFirst();
  /** @param {string | number} outcome */
  const end = (outcome) => (served.statuses[outcome] = (served.statuses[outcome] ?? 0) + 1);

  /** @this {import('node:http').ServerResponse} */
  function endResponse() {
    if (this.headersSent && !this.writableFinished) served.endedInAnswer++;
    end(this.writableFinished ? this.statusCode : HUNG_UP);
  }
  /** @this {import('node:http2').ServerHttp2Stream} */
  function endStream() {
    if (this.headersSent && this.aborted) served.endedInAnswer++;
    end(this.aborted || !this.headersSent ? HUNG_UP : Number(this.sentHeaders[':status']));
  }
  /** @param {import('node:http2').ServerHttp2Stream} stream */
  function onStream(stream) {
    start();
    stream.once('close', endStream);
  }
  function onUpgrade() {
    start();
    end(UPGRADED);
  }

  // This also hears a server that never listens, and is handed its sockets.
  subscribe('http.server.request.start', (/** @type {any} */ { socket, response }) => {
    if (socket.localPort !== port) return;
    start();
    response.once('close', endResponse);
  });

  /** @param {import('node:net').Server} server One that listens on the port. */
  function follow(server) {
    server.prependListener('stream', onStream);
    // A server without an 'upgrade' listener treats upgrades as ordinary requests. So as not to
    // change that, ours is added only once the program has one.
    /** @type {(event: string, listener?: unknown) => void} */
    const joinIn = (event, listener) => {
      if (event !== 'upgrade' || listener === onUpgrade) return;
      server.off(event, onUpgrade).prependListener(event, onUpgrade);
    };
    if (server.listenerCount('upgrade') > 0) joinIn('upgrade');
    server.on('newListener', joinIn);
  }

  return { served, follow };
}

module.exports = { countServed };
