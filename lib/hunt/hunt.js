'use strict';
// A hunt: its schedule decides on each step, a probe takes it, and the judge reads what was seen.
// It runs inside the process under test, whoever makes the runs.
const { planOutput } = require('../capture/output.js');
const { isCoded } = require('../errors.js');
const { cleanFrames } = require('../privacy/without-data.js');
const { ask } = require('../results/questions.js');
const { writeRelocated } = require('../results/relocate.js');
const { noteOnSharedWork } = require('../text/finding-lines.js');
const { huntSchedule, suspectWorkers } = require('../schedule/driven/hunt.js');
const { windows: windowsSchedule } = require('../schedule/driven/windows.js');
const { withHuntLock } = require('./lock.js');
const { Pacer } = require('../observe/driven/pacer.js');
const { Probe } = require('./probe.js');
const { createRecorder } = require('../observe/driven/recorders.js');
const { withOtherThread, withUnmeasuredWorker, writeUp } = require('./write-up.js');
const { ownThread } = require('../threads/own-thread.js');
const { Workers } = require('../threads/workers.js');
const { Windows } = require('../observe/driven/window.js');
const { WorkerCurves } = require('../observe/driven/worker-curves.js');

/** @typedef {import('./options.js').Settings} Settings */
/** @typedef {import('../types').LeakReport} LeakReport */
/**
 * @typedef {object} Subject
 * @property {import('../observe/driven/pacer.js').RunBatch} runBatch
 * @property {import('../types').Unit} unit
 * @property {unknown} [start] The object that paths should begin at, if it leads to the holder.
 */
/** @typedef {Subject & { settings: Settings, output?: import('../native/binding').Output }} Hunt */

/**
 * @param {Hunt} hunt
 * @param {import('../threads/thread').Thread} thread
 * @param {object} how
 * @param {typeof huntSchedule} how.steps
 * @param {import('../observe/driven/pacer.js').Start} [how.soFar]
 * @param {WorkerCurves} [how.workers]
 */
async function huntIn(
  { runBatch, unit, start, settings, output },
  thread,
  { steps, soFar, workers },
) {
  // The first call of each loads and compiles code, which must not be measured as growth.
  await thread.call('readParts');
  await thread.call('readMalloc');
  const pacer = new Pacer(thread, runBatch, settings, {
    ...soFar,
    ...(await thread.call('collect')),
  });
  const [{ seen }, { engine, strings, signal }] = [pacer, settings];
  const recorder = createRecorder(thread, { output, engine, strings });
  const windows = new Windows(thread, pacer, { recorder, strings, signal });
  const probe = new Probe({
    thread,
    pacer,
    windows,
    settings: { ...settings, isInTest: start !== undefined },
    workers,
  });
  try {
    await probe.follow(steps(seen, { ...settings, needsWindow: Boolean(output) }));
    const { latest } = windows;
    const sources = await probe.sources();
    const tracedFrames = latest ? await ask([latest], 'frames', {}) : [];
    const file = seen.windows > 0 ? output?.file : undefined;
    const report = await writeUp(
      { thread, pacer, sources, settings },
      { tracedFrames, cacheStack: probe.cacheStack, unit, file },
    );
    if (windows.words) cleanFrames(report.leaks, windows.words);
    if (output && file && latest && settings.mapLocations) {
      const opened = /** @type {import('../types').Opened} */ (latest);
      await writeRelocated(
        opened,
        { ...output, knownCode: undefined },
        {},
        { from: file, toFrame: sources.frame },
      );
    }
    return { seen, report };
  } finally {
    windows.close();
  }
}

/**
 * Goes on in each Worker whose memory was not flat, until one of them leaks.
 * @param {Hunt} hunt
 * @param {WorkerCurves} workers
 * @param {Awaited<ReturnType<typeof huntIn>>} own What the hunt found in its own thread.
 */
async function huntInWorkers(hunt, workers, { seen, report }) {
  const { curves } = workers;
  for (const { worker, failure } of curves)
    if (failure) report = withUnmeasuredWorker(report, worker.threadId, failure);
  for (const { worker, curve } of suspectWorkers(curves)) {
    if (report.leaks.some(({ path }) => path.length > 0)) break;
    const soFar = { at: seen.at, elapsedMs: seen.elapsedMs, workMs: seen.workMs, curve };
    try {
      // The Worker's lock is taken if a hunt of its own is under way.
      if (!(await worker.call('tryBeginHunt'))) continue;
      const found = await huntIn({ ...hunt, output: undefined }, worker, {
        steps: windowsSchedule,
        soFar,
      }).finally(() => worker.call('endHunt'));
      seen = found.seen;
      const alike = workers.countAlike(worker);
      if (found.report.verdict === 'leak' && alike > 1)
        found.report.notes.push(
          noteOnSharedWork(alike, { pid: process.pid, threadId: worker.threadId }),
        );
      report = withOtherThread(report, found.report);
    } catch (error) {
      if (!isCoded(error, 'WORKER_UNREACHABLE') && !isCoded(error, 'UNWRITABLE')) throw error;
      // A Worker that has ended took its memory with it.
      if (worker.isAlive) report = withUnmeasuredWorker(report, worker.threadId, error.message);
    }
  }
  return report;
}

/** Loads what reads source code now, or the hunt would see its loading as growth. */
function loadReaders() {
  require('../source/script.js');
  require('../source/source-map.js');
  require('../explain/bounds/read-claims.js');
}

/**
 * @param {Subject} subject
 * @param {Settings} settings
 * @returns {Promise<LeakReport>}
 */
async function hunt(subject, settings) {
  const output = planOutput('timeline', settings)({});
  if (output && !settings.strings) output.knownCode = { scripts: [] };
  const job = { ...subject, settings, output };
  settings.onProgress?.({ phase: 'waiting', runs: 0, elapsedMs: 0 });
  return withHuntLock(settings.signal, async () => {
    loadReaders();
    const all = new Workers();
    try {
      const workers = new WorkerCurves(all);
      const own = await huntIn(job, ownThread(subject.start), { steps: huntSchedule, workers });
      return await huntInWorkers(job, workers, own);
    } finally {
      all.close();
    }
  });
}

module.exports = { hunt };
