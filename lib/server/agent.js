'use strict';
// Preloaded into every Node process and Worker that the server's command starts, npm and launchers
// included. It loads no addon until it is asked to hunt.
const net = require('node:net');
const { isMainThread, threadId } = require('node:worker_threads');
const { enter } = require('../preload/enter.js');
const { Channel } = require('./channel.js');
const { countServed } = require('./served.js');

/** A process that ends sooner has nothing to hunt in, and need not report. */
const MIN_AGE_MS = 200;

/**
 * @param {string} address
 * @param {number} port The one that is hunted.
 */
function start(address, port) {
  /** @type {Set<net.Server>} */
  const servers = new Set();
  /** @type {Channel | undefined} */
  let channel;
  const { served, follow } = countServed(port, () => tell({ serves: true }));

  /** @type {import('./channel.js').Handlers} */
  const handlers = {
    /** @param {{ options: object, unit: import('../types').Unit }} order */
    hunt({ options, unit }) {
      const link = /** @type {Channel} */ (channel);
      /** @type {import('../types').HuntOptions['onProgress']} */
      const onProgress = (progress) => void link.call('progress', progress).catch(() => {});
      const settings = require('../hunt/options.js').checkHuntOptions('heapline hunt', {
        ...options,
        onProgress,
      });
      return require('../hunt/hunt.js').hunt(
        { runBatch: (_, count) => link.call('send', count), unit },
        settings,
      );
    },
    async measure() {
      const thread = require('../threads/own-thread.js').ownThread(undefined);
      return (await require('../observe/driven/measure.js').measureThread(thread)).bytes;
    },
    weighRequests: (order) =>
      require('./request-cost.js').weighRequests(
        (count) => /** @type {Channel} */ (channel).call('send', count),
        order,
      ),
    snapshot: (order) => require('../hunt/keep-snapshot.js').keepSnapshot(order),
    served: () => served,
    processorMs() {
      const { user, system } = process.cpuUsage();
      return (user + system) / 1000;
    },
    /** Cluster workers share a port. All but one stop listening, so that one gets every request. */
    standDown: () => servers.forEach((server) => server.close()),
  };

  /** @param {Partial<import('./server-process.js').Agent>} facts */
  function tell(facts) {
    if (!channel) {
      const socket = net.connect(address).unref();
      // Whatever happened to the command, it must not leave a server behind.
      socket.on('close', () =>
        isMainThread ? process.exit(1) : process.kill(process.pid, 'SIGKILL'),
      );
      channel = new Channel(socket, handlers);
    }
    const script = process.argv[1] ?? '';
    channel.call('facts', { pid: process.pid, threadId, script, ...facts }).catch(() => {});
  }

  /** @this {net.Server} */
  function announce() {
    const bound = this.address();
    if (typeof bound !== 'object' || !bound) return;
    // A cluster's primary listens for its workers, with a server that must never get a connection.
    if (this.listeners('connection')[0]?.name === 'fail') return;
    if (bound.port !== port) return tell({ otherPort: bound.port });
    if (!servers.has(this)) follow(this);
    servers.add(this);
    // The kind of server is told by its methods, since `instanceof` would load http2 and tls.
    tell({ listens: { isHttp2: 'updateSettings' in this, isSecure: 'setSecureContext' in this } });
  }

  const { listen } = net.Server.prototype;
  /**
   * @this {net.Server}
   * @param {any} args
   */
  net.Server.prototype.listen = function (...args) {
    return listen.apply(this.prependOnceListener('listening', announce), args);
  };
  // A process that never listens reports too, since it may do work for the one that does. Its
  // Workers need not, since a hunt in the main thread covers them.
  if (isMainThread) setTimeout(() => tell({}), MIN_AGE_MS).unref();
}

const settings = enter(__filename);
if (settings) start(settings.address, settings.port);
