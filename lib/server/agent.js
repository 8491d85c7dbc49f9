'use strict';
// Preloaded into every Node process that the server's command starts, npm and launchers included.
// It does nothing, and loads no addon, until one of them listens on a port.
const net = require('node:net');
const { isMainThread } = require('node:worker_threads');
const { CHANNEL_VARIABLE, Channel } = require('./channel.js');

/** @type {Map<net.Server, number>} */
const ports = new Map();
/** @type {Channel | undefined} */
let channel;

/** @type {import('./channel.js').Handlers} */
const handlers = {
  /** @param {object} options */
  hunt(options) {
    const link = /** @type {Channel} */ (channel);
    /** @type {import('../types').HuntOptions['onProgress']} */
    const onProgress = (progress) => void link.call('progress', progress).catch(() => {});
    const settings = require('../hunt/options.js').checkHuntOptions('heapline hunt', {
      ...options,
      onProgress,
    });
    return require('../hunt/hunt.js').hunt(
      { runBatch: (first, count) => link.call('send', { first, count }), unit: 'request' },
      settings,
    );
  },
  /**
   * Cluster workers share a port. All but one stop listening, so that one gets every request.
   * @param {number} port
   */
  standDown(port) {
    for (const [server, own] of ports) if (own === port) server.close();
  },
};

/** @param {string} address */
function connect(address) {
  const socket = net.connect(address).unref();
  // Whatever happened to the command, it must not leave a server behind.
  socket.on('close', () => (isMainThread ? process.exit(1) : process.kill(process.pid, 'SIGKILL')));
  return new Channel(socket, handlers);
}

/** @param {string} address */
function watchForServers(address) {
  const { listen } = net.Server.prototype;
  /** @this {net.Server} */
  function announce() {
    const bound = this.address();
    if (typeof bound !== 'object' || !bound) return;
    // A cluster's primary listens for its workers, with a server that must never get a connection.
    if (this.listeners('connection')[0]?.name === 'fail') return;
    ports.set(this, bound.port);
    channel ??= connect(address);
    channel.call('listening', { port: bound.port, pid: process.pid }).catch(() => {});
  }
  /**
   * @this {net.Server}
   * @param {any} args
   */
  net.Server.prototype.listen = function (...args) {
    return listen.apply(this.prependOnceListener('listening', announce), args);
  };
}

const address = process.env[CHANNEL_VARIABLE];
if (address) watchForServers(address);
