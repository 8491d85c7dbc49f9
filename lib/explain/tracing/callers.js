'use strict';
// What a trace says: which line of the user's made the additions that stayed, and whether that is
// sure.
const { callSiteAt } = require('../../source/call-site.js');
const { toFile } = require('../../source/disk.js');
const { isProgram, isUsersFrame } = require('../../source/packages.js');
const { codeAt, functionOf, placeOf } = require('../../source/places.js');
const { enclosingFunction } = require('../../source/syntax.js');
const { sum } = require('../../groups.js');
const { isAsyncStorageList, nodeCallOf } = require('../../source/structures.js');

/** @typedef {import('../../types').Frame} Frame */
/** @typedef {import('../../source/sources.js').Sources} Sources */
/** @typedef {import('./call-sites.js').Subject} Subject */
/**
 * @typedef {object} Circumstances
 * @property {import('./points.js').Point[]} [points]
 * @property {boolean} isOfResources
 * @property {number} runs How many runs were traced.
 * @property {number} runsOfHunt
 * @property {boolean} hasGoneOn There were hits after the first few runs too.
 * @property {boolean} isSettled Whatever expires has done so since the last run.
 */
/** @typedef {import('../../threads/tracing/trace.js').Traced & Circumstances} Trace */
/**
 * `count` is how many of them stayed.
 * @typedef {import('../../threads/tracing/trace.js').Addition & { count: number }} Addition
 */
/**
 * @typedef {object} Sighting
 * @property {number} count Of the additions that stayed, from the line that made most.
 * @property {boolean} isClear That line made nearly all, and they are as many as the holder leaks.
 * @property {boolean} isAsync The user's line, if there is one, is not on the stack that was
 *   running.
 * @property {boolean} isLibrarysAlone The whole stack was seen, and none of it is the user's.
 * @property {boolean} isWatched The additions were seen through the holder's own methods or its variable, so
 *   `store` is what really adds to it.
 * @property {boolean} isLeftSet The variable that has a chain's head was set, and not restored.
 * @property {import('../../types').CodePlace} [store] Missing if that is Node's code.
 * @property {Omit<Frame, 'functionName'>} [giver] The innermost place on the stack that is not Node's.
 */
/** @typedef {Sighting & import('../../source/call-site.js').CallSite} Callers */

/** Fewer additions than this may just be those of work that is still under way. */
const MIN_COUNT = 4;
const CLEAR_SHARE = 0.9;
/** The hunt's count of a holder's new items is an estimate. */
const COUNT_TOLERANCE = 3;
const SIZE_TOLERANCE = 1.5;
/** Below this share, a line is no likelier than the next. */
const LIKELIEST_SHARE = 0.6;

/**
 * The original of a position, without parsing its script.
 * @param {Sources} sources
 * @param {Frame} frame
 */
function originalOf(sources, frame) {
  const script = sources.script(frame.file);
  const start = script?.code?.offsetOf(frame);
  return script && start !== undefined ? script.locate({ start, end: start + 1 }).place : frame;
}

/**
 * @param {Sources} sources
 * @param {Frame[]} frames
 */
const innermostUsers = (sources, frames) =>
  frames.find((frame) => isUsersFrame(frame) && isUsersFrame(originalOf(sources, frame)));

/**
 * Whether a stack comes through the user's function that the recorded stack has, if that has one.
 * @param {Sources} sources
 * @param {Subject} subject
 * @param {Frame[]} calls
 */
function agreesWithRecorded(sources, { clues }, calls) {
  const recorded = clues.stack.find((frame) => isUsersFrame(sources.frame(frame)));
  const caller = functionOf(sources, recorded);
  if (!caller) return true;
  return calls.some((frame) => {
    const code = toFile(frame.file) === caller.script.file && codeAt(sources, frame);
    return code && enclosingFunction(code.node) === caller.node;
  });
}

/**
 * The additions that stayed, by the best evidence that there is: the holder's entries, or else the
 * values given to its known stores, or else the mere calls of the function that makes its objects.
 * @param {Sources} sources
 * @param {Subject} subject
 * @param {Trace} trace
 * @returns {{ stayed: Addition[], isProof: boolean }}
 */
function evidenceIn(sources, subject, { additions, points, gained, hasGoneOn, isOfResources }) {
  const byValues = additions
    .map((one) => ({ ...one, count: one.keptValues }))
    .filter(({ count }) => count > 0);
  if (isOfResources) {
    // Resources that the program asked for are preferred. The server's end of a connection is made
    // by Node alone, and stays open only because the client's end does.
    const requested = byValues.filter(({ stack }) => stack.calls.some(isProgram));
    return { stayed: requested.length > 0 ? requested : byValues, isProof: true };
  }
  const byEntries = additions
    .map((one) => ({ ...one, count: one.keptEntries }))
    .filter(({ count }) => count > 0);
  // An array that the program has replaced with a copy still has its old entries, but gets no new
  // ones. So entries that stayed are proof only if additions went on after the first few runs.
  if (!points || additions.some((one) => one.hasEntries))
    return { stayed: byEntries, isProof: hasGoneOn };
  /** @param {import('./points.js').Point['role']} role */
  const byValuesAt = (role) => byValues.filter(({ point }) => points[Number(point)].role === role);
  // If the holder gained entries, and none at these points, then they are not what adds to it.
  const atStores = gained > 0 && !points[0].isOfHead ? [] : byValuesAt('store');
  if (atStores.length > 0)
    return { stayed: atStores, isProof: atStores.every((one) => one.hasValues) };
  return {
    stayed: byValuesAt('maker').filter(({ stack }) =>
      agreesWithRecorded(sources, subject, stack.calls),
    ),
    // Node keeps these objects from the moment that they are made, so the line that makes one is
    // the line that leaks. Any other object may be stored by a later line.
    isProof: nodeCallOf(subject.clues) !== undefined || isAsyncStorageList(subject.clues),
  };
}

/** @param {{ count: number }[]} additions */
const countOf = (additions) => sum(additions.map(({ count }) => count));

/**
 * @template {Pick<Addition, 'stack' | 'count'>} Some
 * @param {Sources} sources
 * @param {Some[]} stayed
 * @returns {(Some & { frame?: Frame })[] | undefined} The additions from whichever line of the
 *   user's made the most, largest count first.
 */
function ofBusiestLine(sources, stayed) {
  /** @type {Map<string, (Some & { frame?: Frame })[]>} */
  const byLine = new Map();
  for (const addition of stayed.toSorted((a, b) => b.count - a.count)) {
    const { calls, earlier, waiting } = addition.stack;
    const frame = innermostUsers(sources, [...calls, ...earlier, ...waiting]);
    const key = `${frame?.line}:${frame?.column} ${frame?.file}`;
    byLine.set(key, [...(byLine.get(key) ?? []), { ...addition, frame }]);
  }
  return [...byLine.values()].sort((a, b) => countOf(b) - countOf(a))[0];
}

/**
 * @param {Sources} sources
 * @param {Frame} frame
 * @param {boolean} isProven
 * @returns {import('../../source/call-site.js').CallSite}
 */
function callSiteOf(sources, frame, isProven) {
  const code = codeAt(sources, frame);
  return code
    ? callSiteAt(sources, code, isProven)
    : { callSite: { ...frame, ...originalOf(sources, frame), exact: false } };
}

/**
 * Whether the holder is large enough for these additions to be permanent: if they are, it must also
 * have those of all earlier runs. Undefined for a holder whose entries cannot be counted.
 * @param {number} count
 * @param {Trace} trace
 */
const fitsSize = (count, { size, runs, runsOfHunt, additions }) =>
  additions.some((one) => one.hasEntries)
    ? SIZE_TOLERANCE * size >= ((count - 1) / runs) * (runsOfHunt - runs)
    : undefined;

/**
 * Whether this many additions are about what the holder is known to leak.
 * @param {number} count
 * @param {Subject} subject
 * @param {Trace} trace
 */
function accountsForLeak(count, { itemRate }, trace) {
  const { size, runs, runsOfHunt, isSettled, isCutShort } = trace;
  const fits = fitsSize(count, trace);
  const isMostOfIt =
    !fits ||
    isCutShort ||
    size <= COUNT_TOLERANCE * (count / runs) * runsOfHunt ||
    count * COUNT_TOLERANCE >= trace.gained;
  return (fits ?? isSettled) && isMostOfIt && count <= COUNT_TOLERANCE * (itemRate * runs + 1);
}

/**
 * The statement that adds to a watched holder, by itself or as the call of an emitter's `on`.
 * @param {Sources} sources
 * @param {Frame[]} calls
 */
function storeIn(sources, calls) {
  const frame = calls.find(({ file }) => file !== 'node:events');
  const code = frame && codeAt(sources, frame);
  const place = code && placeOf(sources, code);
  return place?.isSure ? place.where : undefined;
}

/**
 * @param {Sources} sources
 * @param {Subject} subject
 * @param {Trace} trace
 * @returns {Callers | undefined} Nothing if no addition stayed.
 */
function judgeTrace(sources, subject, trace) {
  const { stayed, isProof } = evidenceIn(sources, subject, trace);
  const most = ofBusiestLine(sources, stayed);
  if (!most) return undefined;
  const count = countOf(most);
  const isClear =
    (isProof || Boolean(trace.points)) &&
    count >= MIN_COUNT &&
    count >= CLEAR_SHARE * countOf(stayed) &&
    accountsForLeak(count, subject, trace);

  // If several lines add about equally often, any will do if the holder's size shows that all of
  // them leak.
  const isLikeliest =
    count >= LIKELIEST_SHARE * countOf(stayed) ||
    (count >= MIN_COUNT && fitsSize(countOf(stayed), trace));
  const [{ frame, stack }] = most;
  const isAsync = !frame || !stack.calls.includes(frame);
  // The call that scheduled this work may only have started a queue, which now works for other
  // callers. So an async line is trusted only if the user's code also awaits the work.
  const isItsOwnWork =
    !isAsync || (stack.earlier.some((one) => one === frame) && stack.waiting.some(isUsersFrame));
  const giver = stack.calls.find(isProgram);
  const isWatched =
    isClear && (trace.points ? Boolean(trace.points[0].isOfHead) : !trace.isOfResources);
  const store = isWatched ? storeIn(sources, stack.calls) : undefined;
  const { callSite, call } =
    (frame && isLikeliest && callSiteOf(sources, frame, isProof && isClear && isItsOwnWork)) || {};
  // A library can be reached through a hook, by a call that has nothing to do with it.
  const callee = frame && stack.calls[stack.calls.indexOf(frame) - 1];
  return {
    count,
    isClear,
    isAsync,
    isWatched,
    isLeftSet: isClear && Boolean(trace.points?.[0].isOfHead),
    isLibrarysAlone: isClear && !frame && !stack.isCutOff,
    ...(callSite && { callSite }),
    ...(call && (!callee || isProgram(callee)) && { call }),
    ...(store && { store }),
    giver: giver && originalOf(sources, giver),
  };
}

/**
 * @param {Sources} sources
 * @param {import('../../threads/tracing/files.js').Opening[]} openings
 * @returns {(import('../../source/call-site.js').CallSite & { stack: Frame[] }) | undefined} Of the line that opened most of the files that stayed open.
 */
function lineOfOpenings(sources, openings) {
  const most = ofBusiestLine(sources, openings);
  if (!most?.[0].frame) return undefined;
  const [{ frame, stack }] = most;
  const isClear = countOf(most) >= Math.max(MIN_COUNT, CLEAR_SHARE * countOf(openings));
  return { ...callSiteOf(sources, frame, isClear), stack: [...stack.calls, ...stack.earlier] };
}

module.exports = { judgeTrace, lineOfOpenings };
