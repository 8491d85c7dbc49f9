'use strict';
// Starts the user's server with the agent preloaded, and makes sure that it stops.
const { randomUUID } = require('node:crypto');
const { once } = require('node:events');
const fs = require('node:fs');
const net = require('node:net');
const os = require('node:os');
const path = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const spawn = require('cross-spawn');
const { preloading } = require('../preload/option.js');
const { Channel } = require('./channel.js');
const { OutputTail } = require('./output-tail.js');

const GRACE_MS = 2000;
const isWindows = process.platform === 'win32';

/**
 * A thread of the server's, as agent.js has described it so far.
 * @typedef {object} Agent
 * @property {Channel} channel
 * @property {number} pid
 * @property {number} threadId
 * @property {string} script
 * @property {{ isHttp2: boolean, isSecure: boolean }} [listens] On the port that is hunted.
 * @property {boolean} [serves] It has taken a request on that port.
 * @property {number} [otherPort]
 * @property {boolean} [hasStoodDown]
 */

class ServerProcess {
  /** @type {string | undefined} How the command ended, once it has. */
  ending;
  output = new OutputTail();
  /** Only its owner can enter it, which keeps other users off the socket inside. */
  #folder = fs.mkdtempSync(path.join(os.tmpdir(), 'heapline-'));
  #control = net.createServer();
  /** @type {import('node:child_process').ChildProcess | undefined} */
  #child;
  /** @type {Map<net.Socket, Agent | undefined>} Those that are connected. */
  #agents = new Map();
  #killNow = () => {
    this.#signal('SIGKILL');
    fs.rmSync(this.#folder, { recursive: true, force: true });
  };

  /**
   * @param {string[]} command
   * @param {number} port
   * @param {import('./channel.js').Handlers} handlers
   */
  async start([program, ...args], port, handlers) {
    process.on('exit', this.#killNow);
    const address = isWindows
      ? `\\\\.\\pipe\\heapline-${randomUUID()}`
      : path.join(this.#folder, 'hunt');
    this.#control.on('connection', (socket) => this.#accept(socket, handlers));
    await once(this.#control.listen(address), 'listening');
    // In a process group of its own, so that one signal reaches whatever a launcher has started.
    const child = spawn(program, args, {
      env: preloading({ file: require.resolve('./agent.js'), settings: { address, port } }, args),
      stdio: ['pipe', 'pipe', 'pipe'],
      detached: !isWindows,
    });
    this.#child = child;
    this.output.follow(child);
    child.on('error', (error) => (this.ending = `could not start (${error.message})`));
    child.on(
      'exit',
      (status, signal) =>
        (this.ending = signal ? `was ended by ${signal}` : `exited with status ${status}`),
    );
  }

  /**
   * @param {net.Socket} socket
   * @param {import('./channel.js').Handlers} handlers
   */
  #accept(socket, handlers) {
    this.#agents.set(socket, undefined);
    /** @type {Channel} */
    const channel = new Channel(socket, {
      ...handlers,
      facts: (facts) =>
        void this.#agents.set(
          socket,
          Object.assign(this.#agents.get(socket) ?? { channel }, facts),
        ),
    });
    socket.on('close', () => this.#agents.delete(socket));
  }

  /** Of the command itself. */
  get pid() {
    return this.#child?.pid;
  }

  get agents() {
    return [...this.#agents.values()].flatMap((agent) => agent ?? []);
  }

  /** Whether anything that the command started is left. */
  get isRunning() {
    return this.ending === undefined || this.#agents.size > 0 || this.#signal(0);
  }

  /**
   * Returns whether any process got it.
   * @param {NodeJS.Signals | 0} signal
   */
  #signal(signal) {
    const { pid } = this;
    // A launcher can put the server into a group of its own.
    const targets = [pid && (isWindows ? pid : -pid), ...this.agents.map((agent) => agent.pid)];
    return (
      targets.filter((target) => {
        try {
          return target && process.kill(target, signal);
        } catch {
          return false; // It has ended.
        }
      }).length > 0
    );
  }

  async stop() {
    for (const signal of /** @type {const} */ (['SIGTERM', 'SIGKILL'])) {
      this.#signal(signal);
      const isLeft = () => this.#child && (this.ending === undefined || this.#agents.size > 0);
      for (let waitedMs = 0; isLeft() && waitedMs < GRACE_MS; waitedMs += 20) await sleep(20);
    }
    process.off('exit', this.#killNow);
    this.#killNow();
    this.#control.close();
    for (const stream of [...this.#agents.keys(), ...(this.#child?.stdio ?? [])]) stream?.destroy();
  }
}

module.exports = { ServerProcess };
