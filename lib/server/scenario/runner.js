'use strict';
// The process that runs a scenario. lib/server/workloads/scenario.js is the other side.
const net = require('node:net');
const { pathToFileURL } = require('node:url');
const { codedError } = require('../../errors.js');
const { runInLanes } = require('../../hunt/lanes.js');
const { Channel } = require('../channel.js');
const { createClient } = require('../client.js');
const { scenarioFailure } = require('./failure.js');
const { Visitor } = require('./visitor.js');

/** @typedef {Omit<import('../workloads/workload').Setting, 'server'> & { file: string }} Setting */
/** @typedef {{ answers: import('./visitor.js').Answer[], writes: number, openConnections: number }} Progress */
/** @typedef {import('../../types').Scenario} Steps */

/**
 * Counts writes to any TCP socket, by whichever library. A scenario without any has sent nothing.
 */
let writes = 0;
const { write } = net.Socket.prototype;
/**
 * @this {net.Socket}
 * @param {any} args
 */
net.Socket.prototype.write = function (...args) {
  if (this.connecting || this.remotePort) writes++;
  return write.apply(this, args);
};

/** @type {Set<(error: unknown) => void>} The `reject` of each step that is under way. */
const failures = new Set();
/**
 * Thrown outside of any step, as by a socket that has no listener for errors.
 * @type {{ error: unknown } | undefined}
 */
let uncaught;
process.on('uncaughtException', (error) => {
  uncaught ??= { error };
  for (const fail of failures) fail(error);
});

/**
 * @param {string} file
 * @returns {Promise<Steps>}
 */
async function loadSteps(file) {
  const loaded = await import(pathToFileURL(file).href).catch((error) => {
    throw scenarioFailure('while it was loaded', error, file);
  });
  const steps = [loaded.default, loaded].find((one) => typeof one?.run === 'function');
  if (steps) return steps;
  throw codedError(
    'SCENARIO_FAILED',
    `Expected ${file} to export a function run(i, { url, fetch }), but it has none. Write \`exports.run = async (i, { fetch }) => { … }\`.`,
  );
}

/** @param {Setting} setting */
async function begin(setting) {
  const { file, url, isHttp2, concurrency, timeoutMs } = setting;
  const steps = await loadSteps(file);
  /** @type {Progress['answers']} */
  const answers = [];
  const client = createClient(url, { isHttp2, keepAlive: true });
  const first = new Visitor({ ...setting, client, answers });

  /**
   * @param {string} when
   * @param {Visitor} visitor
   * @param {() => unknown} step
   */
  async function attempt(when, visitor, step) {
    /** @type {NodeJS.Timeout | undefined} */
    let timer;
    /** @type {((error: unknown) => void) | undefined} */
    let fail;
    try {
      await new Promise((resolve, reject) => {
        const late = `It did not end within ${timeoutMs} ms. If it is just slow, raise --request-timeout.`;
        timer = setTimeout(reject, timeoutMs, late);
        failures.add((fail = reject));
        if (uncaught) return reject(uncaught.error);
        Promise.resolve().then(step).then(resolve, reject);
      });
    } catch (error) {
      throw scenarioFailure(when, error, file, visitor.lastCall);
    } finally {
      clearTimeout(timer);
      if (fail) failures.delete(fail);
    }
  }

  await attempt('in setup', first, () => steps.setup?.(first.context));
  first.keepOpen();
  // Each lane is a visitor of its own, with the cookies that setup has left.
  const idle = [...Array.from({ length: concurrency - 1 }, () => first.clone()), first];
  return {
    answers,
    /** @param {number} i */
    async run(i) {
      const visitor = /** @type {Visitor} */ (idle.pop());
      await attempt(`in run ${i}`, visitor, () => steps.run(i, visitor.context));
      await visitor.leave();
      idle.push(visitor);
    },
    teardown: () => attempt('in teardown', first, () => steps.teardown?.(first.context)),
    concurrency,
  };
}

/** @type {Awaited<ReturnType<typeof begin>>} */
let scenario;

/** @returns {Progress} */
const progress = () => ({
  answers: scenario.answers.splice(0),
  writes,
  openConnections: process.getActiveResourcesInfo().filter((name) => name === 'TCPSocketWrap')
    .length,
});

const socket = new net.Socket({ fd: 3 }).on('close', () => process.exit(1));
new Channel(socket, {
  ping() {},
  /** @param {Setting} setting */
  async start(setting) {
    scenario = await begin(setting);
    return progress();
  },
  /** @param {{ first: number, count: number }} batch */
  async run({ first, count }) {
    await runInLanes(first, count, scenario.concurrency, scenario.run);
    return progress();
  },
  async finish() {
    const last = progress();
    await scenario.teardown();
    return last;
  },
});
