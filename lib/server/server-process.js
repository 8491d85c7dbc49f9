'use strict';
// Starts the user's server with the agent preloaded, and makes sure that it stops.
const { spawn } = require('node:child_process');
const { randomUUID } = require('node:crypto');
const { once } = require('node:events');
const fs = require('node:fs');
const net = require('node:net');
const os = require('node:os');
const path = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { stripVTControlCharacters } = require('node:util');
const { CHANNEL_VARIABLE, Channel } = require('./channel.js');

const KEPT_OUTPUT = { characters: 8192, lines: 25 };
const GRACE_MS = 2000;
const isWindows = process.platform === 'win32';

/** @typedef {{ port: number, pid: number, channel: Channel }} Listener */

class ServerProcess {
  /** @type {Listener[]} */
  listeners = [];
  /** @type {string | undefined} How the command ended, once it has. */
  ending;
  #output = '';
  /** Only its owner can enter it, which keeps other users off the socket inside. */
  #folder = fs.mkdtempSync(path.join(os.tmpdir(), 'heapline-'));
  #control = net.createServer();
  /** @type {import('node:child_process').ChildProcess | undefined} */
  #child;
  /** @type {Map<net.Socket, number | undefined>} The agents that are connected, and their processes. */
  #agents = new Map();
  #killNow = () => {
    this.#signal('SIGKILL');
    fs.rmSync(this.#folder, { recursive: true, force: true });
  };

  /**
   * @param {string[]} command
   * @param {import('./channel.js').Handlers} handlers
   */
  async start([program, ...args], handlers) {
    process.on('exit', this.#killNow);
    const address = isWindows
      ? `\\\\.\\pipe\\heapline-${randomUUID()}`
      : path.join(this.#folder, 'hunt');
    this.#control.on('connection', (socket) => this.#accept(socket, handlers));
    await once(this.#control.listen(address), 'listening');
    const NODE_OPTIONS = `--require ${JSON.stringify(require.resolve('./agent.js'))} ${process.env.NODE_OPTIONS ?? ''}`;
    // In a process group of its own, so that one signal reaches whatever a launcher has started.
    const child = spawn(program, args, {
      env: { ...process.env, NODE_OPTIONS, [CHANNEL_VARIABLE]: address },
      stdio: ['pipe', 'pipe', 'pipe'],
      detached: !isWindows,
      shell: isWindows,
    });
    this.#child = child;
    for (const stream of [child.stdout, child.stderr]) {
      stream
        .setEncoding('utf8')
        .on(
          'data',
          (text) => (this.#output = (this.#output + text).slice(-KEPT_OUTPUT.characters)),
        );
    }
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
      listening: ({ port, pid }) => {
        this.#agents.set(socket, pid);
        this.listeners.push({ port, pid, channel });
      },
    });
    socket.on('close', () => {
      this.#agents.delete(socket);
      this.listeners = this.listeners.filter((listener) => listener.channel !== channel);
    });
  }

  /** Whether anything that the command started is left. */
  get isRunning() {
    return this.ending === undefined || this.#agents.size > 0 || this.#signal(0);
  }

  /** The end of what it printed, as the end of an error's message. */
  get lastOutput() {
    const lines = stripVTControlCharacters(this.#output)
      .trimEnd()
      .split(/\r?\n/)
      .slice(-KEPT_OUTPUT.lines);
    return this.#output.trim()
      ? `\nThe end of its output:\n${lines.map((line) => `  | ${line}`).join('\n')}`
      : ' It printed nothing.';
  }

  /**
   * Returns whether any process got it.
   * @param {NodeJS.Signals | 0} signal
   */
  #signal(signal) {
    const pid = this.#child?.pid;
    // A launcher can put the server into a group of its own.
    const targets = [pid && (isWindows ? pid : -pid), ...this.#agents.values()];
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
