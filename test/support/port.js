'use strict';
const { once } = require('node:events');
const net = require('node:net');

// Below the range that the system hands out to clients, which could take the port before the server.
let next = 10_000 + (process.pid % 200) * 100;

/** @returns {Promise<number>} */
async function freePort() {
  for (;;) {
    const port = next++;
    const probe = net.createServer().listen(port, '127.0.0.1');
    const isFree = await once(probe, 'listening').then(
      () => true,
      () => false,
    );
    await new Promise((resolve) => probe.close(resolve));
    if (isFree) return port;
  }
}

module.exports = { freePort };
