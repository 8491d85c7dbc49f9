'use strict';
// Once the verdict is in, makes a few more runs and watches who adds to each leak's holder. A
// profiler's stack has functions, and only where an object was made. This has the line that stored it.
const { now } = require('../../native/loop.js');
const { eventOrDelayOf, handleClassOf } = require('../../verdict/structures.js');
const { judgeTrace } = require('./callers.js');
const { choosePoints } = require('./points.js');

/**
 * @typedef {object} Subject
 * @property {import('../../verdict/observations').Row & { kind: import('../../types').LeakKind }} clues
 * @property {import('../../source/site.js').FoundCode} code
 * @property {string} script The original file whose code has the holder.
 * @property {number} itemRate How many entries it gains in a run, at most.
 */
/** @typedef {import('./callers.js').Callers} Callers */
/** @typedef {{ subject: Subject, points?: import('./points.js').Point[], resources?: import('./trace.js').Resources, callers?: Callers }} Case */
/**
 * @typedef {object} Means
 * @property {import('../threads/thread').Thread} thread
 * @property {import('../pacer.js').Pacer} pacer
 * @property {import('../../source/sources.js').Sources} sources
 * @property {import('../options.js').Settings} settings
 */

const ENOUGH_ADDITIONS = 12;
/** One round's runs end after this long, unless they are fewer than `ENOUGH_ADDITIONS`. */
const ROUND_MS = 500;
const MAX_ROUND_MS = 3000;

/**
 * A rare leak takes many runs to show. More do not help if the holder gains entries unseen.
 * @param {import('./trace.js').Traced & { callers?: Callers }} traced
 */
const wantsMoreRuns = ({ callers, gained, isCutShort }) =>
  !isCutShort && Math.max(gained, callers?.count ?? 0) < ENOUGH_ADDITIONS;

/** @type {(later?: Callers, earlier?: Callers) => Callers | undefined} */
const betterOf = (later, earlier) =>
  later && (later.isClear || !earlier || later.count >= earlier.count) ? later : earlier;

/**
 * @param {Subject} subject
 * @returns {import('./trace.js').Resources | undefined}
 */
function resourcesOf({ clues }) {
  const delay = Number(eventOrDelayOf(clues.holder)) || undefined;
  if (clues.kind === 'timer') return { classNames: ['Timeout'], delay };
  const className = handleClassOf(clues);
  // The resource may be the handle, or the object that wraps it.
  return className ? { classNames: [className, ...clues.kept.map(({ name }) => name)] } : undefined;
}

class Tracer {
  #means;

  /** @param {Means} means */
  constructor(means) {
    this.#means = means;
  }

  /** Of the hunt's own allowance, which has to have runs and memory left too. */
  get #msLeft() {
    const { pacer, settings } = this.#means;
    const { at, growthBytes, allowanceBytes } = pacer.seen;
    pacer.noteTime();
    const hasRoom = at < settings.maxRuns && growthBytes < allowanceBytes;
    return hasRoom ? settings.maxMs - pacer.seen.elapsedMs : 0;
  }

  /**
   * @param {Case[]} cases
   * @param {number} runs
   * @param {import('./trace.js').Traced[]} early As they were after the first few runs.
   */
  async #read(cases, runs, early) {
    const { thread, sources } = this.#means;
    if (cases.some(({ points, resources }) => points || resources)) await thread.call('collect');
    const traces = await thread.call('readTrace');
    return cases.map(({ subject, points, resources }, at) => ({
      ...traces[at],
      callers: judgeTrace(sources, subject, {
        ...traces[at],
        points,
        isOfResources: Boolean(resources),
        runs,
        hasGoneOn: traces[at].hitCount > early[at].hitCount || early[at].isCutShort,
      }),
    }));
  }

  /**
   * @param {Case[]} cases
   * @param {boolean} followsAsync
   */
  async round(cases, followsAsync = false) {
    const { thread, pacer, settings } = this.#means;
    const ms = Math.min(MAX_ROUND_MS, this.#msLeft);
    if (cases.length === 0 || ms <= 0) return;
    const holders = cases.map(({ subject, points, resources }) => ({
      holderId: Number(subject.clues.holderId),
      points,
      resources,
    }));
    try {
      await thread.call('startTrace', { holders, followsAsync, ms });
      const endMs = now() + ROUND_MS;
      const mostRuns = Math.floor((settings.maxRuns - pacer.seen.at) / 2);
      let runs = await pacer.run({ span: ENOUGH_ADDITIONS / 3, ms: ms / 3 });
      const early = await thread.call('readTrace');
      if (this.#msLeft > 0)
        runs += await pacer.run({
          span: ENOUGH_ADDITIONS - runs,
          ms: Math.min(ms / 2, this.#msLeft),
        });
      let found = await this.#read(cases, runs, early);
      while (found.some(wantsMoreRuns) && runs < mostRuns && now() < endMs && this.#msLeft > 0) {
        runs += await pacer.run({
          span: Math.min(8 * runs, mostRuns - runs),
          ms: Math.min(endMs - now(), this.#msLeft),
        });
        found = await this.#read(cases, runs, early);
      }
      // Additions that are about to expire look like those that stay.
      if (found.some(({ callers }) => callers && !callers.isClear)) {
        await pacer.idle(Math.min(settings.expiryMs, this.#msLeft));
        found = await this.#read(cases, runs, early);
      }
      for (const [at, one] of cases.entries())
        one.callers = betterOf(found[at].callers, one.callers);
    } finally {
      await thread.call('stopTrace');
    }
  }
}

/**
 * Each round costs more than the one before, and takes only the holders that are still unexplained.
 * @param {Subject[]} subjects
 * @param {Means} means
 * @returns {Promise<(Callers | undefined)[]>}
 */
async function traceCallers(subjects, means) {
  const tracer = new Tracer(means);
  /** @type {Case[]} */
  const cases = subjects.map((subject) => ({ subject, resources: resourcesOf(subject) }));
  try {
    await tracer.round(
      cases.filter(
        ({ subject, resources }) =>
          resources || /(Array|Map|Set)$/.test(subject.clues.holder.container),
      ),
    );
    const unwatched = cases.filter(({ callers }) => !callers?.isClear);
    for (const one of unwatched)
      Object.assign(one, {
        points: choosePoints(means.sources, one.subject),
        resources: undefined,
      });
    await tracer.round(unwatched.filter(({ points }) => points?.length));
    await tracer.round(
      cases.filter(({ callers }) => callers?.isAsync),
      true,
    );
  } catch (error) {
    // The verdict stands, whatever goes wrong with a run or a Worker now.
    if (means.settings.signal?.aborted) throw error;
  }
  return cases.map(({ callers }) => callers);
}

module.exports = { traceCallers };
