'use strict';
// A hunt on one route of a server. The hunt itself runs in the server's process, and asks this one
// to send the requests, so that the client's memory is not measured.
const net = require('node:net');
const { setTimeout: sleep } = require('node:timers/promises');
const { codedError, isCoded, rebuild, throwIfAborted } = require('../errors.js');
const { ServerProcess } = require('./server-process.js');
const { Traffic, fillIn } = require('./traffic.js');

/**
 * @typedef {object} RouteHunt
 * @property {string[]} command
 * @property {import('./traffic.js').Request} request
 * @property {import('../types').HuntOptions} options Plain data.
 * @property {number} startTimeoutMs
 * @property {AbortSignal} signal
 * @property {(progress: import('../types').HuntProgress) => void} onProgress
 */
/** @typedef {import('../types').LeakReport & { url: string, pid: number, statuses: Record<string, number>, errors: number }} RouteReport */

const POLL_MS = 50;
/** How long after the port answers the agent may take to say that it is its process's. */
const ANNOUNCE_MS = 3000;
/** How long a server's end may take to show, after its connections have broken. */
const ENDING_MS = 500;
const RELEASE_MS = 5000;

/** @param {string} url */
function addressOf(url) {
  const { hostname, port, protocol } = new URL(fillIn(url, 0));
  return {
    host: hostname.replace(/^\[|\]$/g, ''),
    port: Number(port || (protocol === 'https:' ? 443 : 80)),
  };
}

/**
 * @param {{ host: string, port: number }} address
 * @returns {Promise<boolean>}
 */
const answers = (address) =>
  new Promise((resolve) => {
    const socket = net.connect({ ...address, timeout: 1000 });
    socket
      .on('connect', () => resolve(!!socket.destroy()))
      .on('timeout', () => resolve(!socket.destroy()))
      .on('error', () => resolve(false));
  });

/**
 * @param {ServerProcess} server
 * @param {{ host: string, port: number }} address
 * @param {RouteHunt} hunt
 */
async function waitForListener(server, address, { startTimeoutMs, signal }) {
  let answeredMs = Infinity;
  for (
    const endMs = performance.now() + startTimeoutMs;
    performance.now() < endMs;
    await sleep(POLL_MS)
  ) {
    throwIfAborted(signal);
    if (await answers(address)) answeredMs = Math.min(answeredMs, performance.now());
    const listener = server.listeners.find(({ port }) => port === address.port);
    if (listener && answeredMs < Infinity) return listener;
    if (performance.now() - answeredMs > ANNOUNCE_MS) {
      throw codedError(
        'SERVER_NOT_PROFILED',
        `Port ${address.port} answers, but not from a Node process that this command started. Start the server directly, outside any container or proxy, and let NODE_OPTIONS reach it.`,
      );
    }
    if (!server.isRunning)
      throw codedError(
        'SERVER_CRASHED',
        `The server ${server.ending} before it listened on port ${address.port}.`,
      );
  }
  const others = [...new Set(server.listeners.map(({ port }) => port))];
  const found =
    others.length > 0
      ? `It listens on port ${others.join(', ')}: check the host and port of --url.`
      : 'If it is just slow to start, raise --start-timeout.';
  throw codedError(
    'SERVER_NOT_LISTENING',
    `The server did not answer on ${address.host}:${address.port} within ${startTimeoutMs} ms. ${found}`,
  );
}

/**
 * Adds what the user needs to find the cause: how the server ended, and what it printed.
 * @param {unknown} error
 * @param {ServerProcess} server
 * @param {import('./server-process.js').Listener | undefined} listener
 */
async function explain(error, server, listener) {
  if (!isCoded(error) || !error.code.includes('_SERVER_')) return error;
  await sleep(ENDING_MS);
  const hasCrashed = listener && !server.listeners.includes(listener);
  const cause = hasCrashed
    ? codedError('SERVER_CRASHED', `The server ${server.ending ?? 'process ended'} in mid-hunt.`)
    : error;
  return rebuild({ code: cause.code, message: cause.message + server.lastOutput });
}

/**
 * Starts the server, hunts, and stops the server.
 * @param {RouteHunt} hunt
 * @returns {Promise<RouteReport>}
 */
async function huntRoute(hunt) {
  const { command, request, options, signal, onProgress } = hunt;
  const address = addressOf(request.url);
  if (await answers(address)) {
    throw codedError(
      'PORT_IN_USE',
      `Something already answers on port ${address.port}. heapline has to start the server itself: stop the other one, or use another port.`,
    );
  }
  const server = new ServerProcess();
  const traffic = new Traffic(request);
  /** @type {import('./server-process.js').Listener | undefined} */
  let listener;
  /** @type {Set<unknown>} */
  const stoodDown = new Set();
  /** @param {{ first: number, count: number }} batch */
  const send = async (batch) => {
    // Cluster workers can come up at any time.
    for (const other of server.listeners) {
      if (
        other.port !== address.port ||
        other.channel === listener?.channel ||
        stoodDown.has(other)
      )
        continue;
      stoodDown.add(other);
      await other.channel.call('standDown', address.port).catch(() => {});
    }
    await traffic.send(batch);
  };
  try {
    await server.start(command, { send, progress: onProgress });
    listener = await waitForListener(server, address, hunt);
    throwIfAborted(signal);
    const aborted = new Promise((resolve) =>
      signal.addEventListener('abort', resolve, { once: true }),
    );
    const report = await Promise.race([listener.channel.call('hunt', options), aborted]);
    throwIfAborted(signal);
    traffic.throwIfOnlyErrors();
    return {
      url: request.url,
      ...report,
      pid: listener.pid,
      statuses: traffic.statuses,
      errors: traffic.errors,
    };
  } catch (error) {
    throw await explain(error, server, listener);
  } finally {
    traffic.close();
    await server.stop();
    // A process that is killed closes its sockets one by one, and the next start needs the port.
    for (let waitedMs = 0; waitedMs < RELEASE_MS && (await answers(address)); waitedMs += POLL_MS)
      await sleep(POLL_MS);
  }
}

module.exports = { huntRoute };
