'use strict';
// What a trace says: which line of the user's made the additions that stayed, and whether that is sure.
const { isProgram, isUsersFrame } = require('../../source/packages.js');
const { codeAt, functionOf, placeOf } = require('../../source/places.js');
const { enclosingFunction } = require('../../source/syntax.js');
const { sum } = require('../../verdict/curve.js');

/** @typedef {import('../../types').Frame} Frame */
/** @typedef {import('../../source/sources.js').Sources} Sources */
/** @typedef {import('./trace.js').Addition} Addition */
/**
 * @typedef {object} Callers
 * @property {number} count Of the additions that stayed, from the line that made most.
 * @property {boolean} isClear That line made nearly all, and they are as many as the holder leaks.
 * @property {boolean} isAsync The user's line, if there is one, is not on the stack that was running.
 * @property {import('../../types').Leak['callSite']} callSite
 * @property {boolean} isLibrarysAlone The whole stack was seen, and none of it is the user's.
 * @property {import('../../types').CodePlace} [store]
 * @property {string} [giver] The innermost file on the stack that is not Node's.
 */

/** Fewer additions than this may just be those of work that is still under way. */
const MIN_COUNT = 4;
const CLEAR_SHARE = 0.9;
/** The hunt's count of a holder's new items is an estimate. */
const COUNT_TOLERANCE = 3;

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
 * Without the holder's entries to go by, only its known stores count. If it has none, the calls of
 * the maker do, where they come from the function that the recorded stack has.
 * @param {Sources} sources
 * @param {import('./call-sites.js').Subject} subject
 * @param {Addition[]} additions
 * @param {import('./points.js').Point[]} points
 */
function trustedWithoutEntries(sources, { clues }, additions, points) {
  /** @param {import('./points.js').Point['role']} role */
  const at = (role) => additions.filter(({ point }) => points[Number(point)].role === role);
  if (at('store').length > 0) return at('store');
  const recorded = clues.stack.find((frame) => isUsersFrame(sources.frame(frame)));
  const caller = functionOf(sources, recorded)?.node;
  return at('maker').filter(({ stack }) => {
    const frame = caller && innermostUsers(sources, stack.calls);
    const call = frame && codeAt(sources, frame);
    // V8 leaves the functions that it has inlined out of the recorded stack.
    const outer = stack.calls.flatMap((one) => (isUsersFrame(one) && codeAt(sources, one)) || []);
    return !caller || (call && outer.some(({ node }) => enclosingFunction(node) === caller));
  });
}

/**
 * @param {Sources} sources
 * @param {import('./call-sites.js').Subject} subject
 * @param {import('./trace.js').Traced & { points?: import('./points.js').Point[], runs: number }} traced
 * @returns {Callers | undefined} Nothing if no addition stayed.
 */
function judgeTrace(sources, subject, { gained, additions, points, runs }) {
  const trusted =
    points && gained <= 0 ? trustedWithoutEntries(sources, subject, additions, points) : additions;
  /** @type {Map<string, (Addition & { frame?: Frame })[]>} */
  const byLine = new Map();
  for (const addition of trusted) {
    const { calls, earlier, waiting } = addition.stack;
    const frame = innermostUsers(sources, [...calls, ...earlier, ...waiting]);
    const key = `${frame?.line}:${frame?.column} ${frame?.file}`;
    byLine.set(key, [...(byLine.get(key) ?? []), { ...addition, frame }]);
  }
  /** @param {Addition[]} some */
  const countOf = (some) => sum(some.map((one) => one.count));
  const [most] = [...byLine.values()].sort((a, b) => countOf(b) - countOf(a));
  if (!most) return undefined;

  const count = countOf(most);
  const isClear =
    count >= MIN_COUNT &&
    count >= CLEAR_SHARE * countOf(trusted) &&
    count <= COUNT_TOLERANCE * (subject.itemRate * runs + 1) &&
    (gained <= 0 ? Boolean(points) : count <= COUNT_TOLERANCE * gained);
  const [{ frame, stack }] = most.sort((a, b) => b.count - a.count);
  const isAsync = !frame || !stack.calls.includes(frame);
  // One call may have started a queue that does the work of another, unless the call is awaited.
  const isItsOwnWork =
    !isAsync ||
    (stack.earlier.includes(/** @type {Frame} */ (frame)) && stack.waiting.some(isUsersFrame));
  const code = frame && codeAt(sources, frame);
  const place = code && placeOf(sources, code);
  const where = place?.where ?? (frame && { ...frame, ...originalOf(sources, frame) });
  const exact = Boolean(isClear && isItsOwnWork && place?.isSure && place.isAsWritten);
  const giver = stack.calls.find(isProgram);
  const isAtStore = isClear && giver === stack.calls[0] && !points;
  const store = giver && isAtStore && codeAt(sources, giver);
  const storePlace = store && placeOf(sources, store);
  return {
    count,
    isClear,
    isAsync,
    callSite: where && { ...where, exact },
    isLibrarysAlone: isClear && !frame && !stack.isCutOff,
    ...(storePlace && storePlace.isSure && { store: storePlace.where }),
    giver: giver && originalOf(sources, giver).file,
  };
}

module.exports = { judgeTrace };
