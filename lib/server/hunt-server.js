'use strict';
// One hunt on one start of a server. The hunt itself runs in the server's process, and asks this
// one for the work, so that the client's memory is not measured.
const { once } = require('node:events');
const { codedError, isCoded, throwIfAborted } = require('../errors.js');
const { urlWithoutData } = require('../privacy/urls.js');
const { noteOnNoSnapshot, noteOnSharedWork } = require('../text/finding-lines.js');
const { withOtherThread } = require('../hunt/write-up.js');
const { BusyProcesses } = require('./busy-processes.js');
const { HUNG_UP } = require('./outcomes.js');
const { RunningServer } = require('./running-server.js');

/** @typedef {import('./server-process.js').Agent} Agent */
/** @typedef {import('./workloads/workload').Workload} Workload */
/** @typedef {import('../types').LeakReport} LeakReport */
/**
 * @typedef {object} Plan
 * @property {string[]} command
 * @property {Omit<import('./workloads/workload').Setting, 'server' | 'isHttp2'>} setting
 * @property {boolean} [isHttp2] Otherwise the kind of server that listens decides.
 * @property {import('../types').Unit} unit
 * @property {import('../types').HuntOptions} options Plain data.
 * @property {string} [snapshot] A file or a folder, to keep one afterwards.
 * @property {number} [memoryLimitBytes]
 * @property {number} startTimeoutMs
 * @property {AbortSignal} signal
 * @property {(progress: import('../types').HuntProgress) => void} onProgress
 */
/** @typedef {LeakReport & { pid: number, traffic: import('../types').Traffic }} ServerReport */

/**
 * @param {Plan} plan
 * @param {Agent} listener
 */
function speaksHttp2({ isHttp2, setting: { url, headers } }, { listens }) {
  if (listens?.isSecure && url.startsWith('http:'))
    throw codedError(
      'INVALID_OPTION',
      `The server speaks TLS. Write https:// in ${urlWithoutData(url)}.`,
    );
  // Only HTTP/1.1 has upgrades, and an HTTP/2 server with TLS usually takes that too.
  return isHttp2 ?? Boolean(listens?.isHttp2 && !headers.upgrade);
}

/**
 * Hunts in the thread that listens, and then in each process that works for it, until one leaks.
 * @param {RunningServer} server
 * @param {Plan} plan
 */
async function huntInProcesses(server, { options, unit }) {
  const listener = /** @type {Agent} */ (server.listener);
  /**
   * @param {Agent} agent
   * @param {Plan['options']} given
   */
  async function huntIn({ channel, pid, threadId }, given) {
    /** @type {LeakReport} */
    const report = await channel.call('hunt', { options: given, unit });
    if (threadId > 0 || pid !== server.process.pid)
      for (const leak of report.leaks) leak.thread ??= { pid, threadId };
    return report;
  }
  const busy = new BusyProcesses(server);
  await busy.begin();
  let [leaking, report] = [listener, await huntIn(listener, options)];
  const hasHolder = () => report.leaks.some(({ path }) => path.length > 0);
  for (const { agent, alike } of hasHolder() ? [] : await busy.find(report.runs)) {
    if (hasHolder()) break;
    try {
      const found = await huntIn(agent, { ...options, file: undefined });
      if (found.verdict === 'leak') leaking = agent;
      if (found.verdict === 'leak' && alike > 1)
        found.notes.push(noteOnSharedWork(alike, { pid: agent.pid, threadId: 0 }));
      const [runs, elapsedMs] = [report.runs + found.runs, report.elapsedMs + found.elapsedMs];
      report = withOtherThread(report, { ...found, runs, elapsedMs });
    } catch (error) {
      // A helper process that has ended cannot leak, so that is no error while the listener lives.
      if (!isCoded(error, 'SERVER_CRASHED') || !server.process.agents.includes(listener))
        throw error;
    }
  }
  return { leaking, report: { ...report, notes: [...report.notes, ...busy.notes] } };
}

/**
 * Somebody else's load does not come one request at a time.
 * @param {LeakReport} report
 * @param {Agent} listener
 * @param {Workload} workload
 * @param {Plan} plan
 */
async function costOfRequests({ excused, elapsedMs, runs }, { channel }, workload, plan) {
  const { concurrency = 1, strings, sourceMaps, maxRuns } = plan.options;
  if (workload.isExternal) return {};
  const order = {
    excused,
    elapsedMs,
    concurrency,
    strings,
    sourceMaps,
    limitBytes: plan.memoryLimitBytes,
  };
  return channel.call('weighRequests', { ...order, runs, maxRuns });
}

/**
 * @param {ServerReport} report It is not lost if the snapshot fails.
 * @param {Agent} agent
 * @param {Plan} plan
 * @returns {Promise<ServerReport>}
 */
async function withSnapshot(report, { channel }, { snapshot: file, options: { strings } }) {
  const threadId = report.leaks[0]?.thread?.threadId;
  try {
    return { ...report, snapshotFile: await channel.call('snapshot', { file, strings, threadId }) };
  } catch (error) {
    if (!isCoded(error)) throw error;
    return { ...report, notes: [...report.notes, noteOnNoSnapshot(error)] };
  }
}

/**
 * Starts the server, hunts, and stops the server.
 * @template {Workload} Some
 * @param {Plan} plan
 * @param {(setting: import('./workloads/workload').Setting) => Some} createWorkload
 * @param {(report: ServerReport, workload: Some, measure: () => Promise<number>) => Promise<void>}
 *   [afterwards] Called after the hunt, while the server still runs.
 * @returns {Promise<ServerReport>}
 */
async function huntServer(plan, createWorkload, afterwards) {
  const { command, setting, signal, onProgress } = plan;
  const server = new RunningServer(setting.url, setting.timeoutMs);
  /** @type {Some | undefined} */
  let workload;
  /** @param {number} count */
  const send = (count) => server.standOthersDown().then(() => workload?.send(count));
  async function hunt() {
    const listener = await server.start(command, { send, progress: onProgress }, plan);
    throwIfAborted(signal);
    workload = createWorkload({ ...setting, server, isHttp2: speaksHttp2(plan, listener) });
    const { report, leaking } = await huntInProcesses(server, plan);
    const cost = await costOfRequests(report, listener, workload, plan);
    const { notes = [], ...sent } = await workload.finish();
    const { started: received, statuses, endedInAnswer } = await server.served();
    const whole = {
      ...report,
      ...cost,
      notes: [...report.notes, ...notes],
      pid: listener.pid,
      traffic: { ...sent, received, endedEarly: statuses[HUNG_UP] ?? 0, endedInAnswer },
    };
    await afterwards?.(whole, workload, () => leaking.channel.call('measure'));
    return plan.snapshot ? withSnapshot(whole, leaking, plan) : whole;
  }
  const done = new AbortController();
  try {
    const aborted = once(signal, 'abort', done);
    const report = await Promise.race([hunt(), aborted.catch(() => {})]);
    throwIfAborted(signal);
    return /** @type {ServerReport} */ (report);
  } catch (error) {
    throwIfAborted(signal);
    throw await server.explain(error);
  } finally {
    done.abort();
    workload?.close();
    await server.stop();
  }
}

module.exports = { huntServer };
