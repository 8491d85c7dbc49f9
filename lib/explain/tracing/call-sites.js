'use strict';
// Once the verdict is in, makes a few more runs and watches who adds to each leak's holder. A
// profiler's stack only names the functions in which an object was made, while this finds the line
// that stored it.
const { eventOrDelayOf, handleClassOf } = require('../../source/structures.js');
const { choosePoints } = require('./points.js');
const { Round } = require('./round.js');

/**
 * @typedef {object} Subject
 * @property {import('../../verdict/looks').Row & { kind: import('../../types').LeakKind }} clues
 * @property {import('../../source/site.js').FoundCode} code
 * @property {import('../../types').Step[]} path With the original names.
 * @property {string} script The original file whose code has the holder.
 * @property {number} itemRate How many entries it gains in a run, at most.
 */
/** @typedef {import('./callers.js').Callers} Callers */
/** @typedef {{ subject: Subject, points?: import('./points.js').Point[], resources?: import('../../threads/tracing/trace.js').Resources, callers?: Callers }} Case */
/** @typedef {import('./round.js').Means} Means */

/** @type {(later?: Callers, earlier?: Callers) => Callers | undefined} */
const betterOf = (later, earlier) =>
  later && (later.isClear || !earlier?.callSite || (later.callSite && later.count >= earlier.count))
    ? later
    : earlier;

/**
 * @param {Subject} subject
 * @returns {import('../../threads/tracing/trace.js').Resources | undefined}
 */
function resourcesOf({ clues }) {
  const delay = Number(eventOrDelayOf(clues.holder)) || undefined;
  if (clues.kind === 'timer') return { classNames: ['Timeout'], delay };
  const className = handleClassOf(clues);
  // The resource may be the handle, or the object that wraps it.
  return className ? { classNames: [className, ...clues.kept.map(({ name }) => name)] } : undefined;
}

/**
 * Each round costs more than the one before, and takes only the holders that are still unexplained.
 * @param {Subject[]} subjects
 * @param {Means} means
 * @returns {Promise<(Callers | undefined)[]>}
 */
async function traceCallers(subjects, means) {
  /** @type {Case[]} */
  const cases = subjects.map((subject) => ({ subject, resources: resourcesOf(subject) }));
  /** @type {(some: Case[], how: { followsAsync: boolean }) => Promise<void>} */
  const trace = async (some, how) => {
    const found = await new Round(some, means).play(how);
    for (const [at, one] of some.entries()) one.callers = betterOf(found[at], one.callers);
  };
  /** @param {Case} one */
  const canBeWatched = ({ subject, resources }) =>
    resources || /(Array|Map|Set)$/.test(subject.clues.holder.container);
  try {
    await trace(cases.filter(canBeWatched), { followsAsync: false });
    const unclear = cases.filter(({ callers }) => !callers?.isClear);
    for (const one of unclear) {
      const points = choosePoints(means.sources, one.subject);
      if (points.length > 0) Object.assign(one, { points, resources: undefined });
    }
    await trace(
      unclear.filter(({ points }) => points),
      { followsAsync: false },
    );
    await trace(
      cases.filter(({ callers }) => callers?.isAsync),
      { followsAsync: true },
    );
  } catch (error) {
    // The verdict stands, whatever goes wrong with a run or a Worker now.
    if (means.settings.signal?.aborted) throw error;
  }
  return cases.map(({ callers }) => callers);
}

module.exports = { traceCallers };
