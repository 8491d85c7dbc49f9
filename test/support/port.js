'use strict';
const dgram = require('node:dgram');
const { once } = require('node:events');
const net = require('node:net');

// Below the range that the system hands out to clients, which could take the port before the server.
let next = 10_000;

/** @param {import('node:events').EventEmitter} socket */
const isBound = (socket) =>
  once(socket, 'listening').then(
    () => true,
    () => false,
  );

/**
 * A TCP port that is this process's for as long as it lives. The UDP port of that number stays bound,
 * which keeps other test files off it while no server listens.
 * @returns {Promise<number>}
 */
async function freePort() {
  for (;;) {
    const port = next++;
    const claim = dgram.createSocket('udp4').bind(port, '127.0.0.1').unref();
    if (!(await isBound(claim))) {
      claim.close();
      continue;
    }
    const probe = net.createServer().listen(port, '127.0.0.1');
    const isFree = await isBound(probe);
    await new Promise((resolve) => probe.close(resolve));
    if (isFree) return port;
  }
}

module.exports = { freePort };
