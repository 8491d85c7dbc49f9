'use strict';
// What a comparison knows of a profile: its functions, with their places, callers and bytes.
const { codedError } = require('../errors.js');
const { chargedFrame } = require('./call-tree.js');
const { callsOf } = require('./profile.js');
const { ANONYMOUS, frameKey } = require('../source/sources.js');

/** @typedef {import('../types').Frame} Frame */
/** @typedef {import('./call-tree.js').Call} Call */
/**
 * A function, with what it can be recognised by in another version of its file. `callers` are the
 * names of the nearest named functions on its stacks, with '' for a stack that has none.
 * @typedef {Frame & { callers: string[], bytes: number, namesakes?: number }} Spending
 */
/**
 * @typedef {object} Spendings
 * @property {number} totalBytes
 * @property {boolean | string | null} includeCollected Null if the file does not say.
 * @property {Spending[]} functions Largest first.
 * @property {Spending[]} landmarks Functions without bytes, which show how far the lines have
 *   moved.
 */

const MAX_CALLERS = 5;

/** @param {number[]} values */
function median(values) {
  const sorted = [...values].sort((a, b) => a - b);
  return Math.round((sorted[sorted.length >> 1] + sorted[(sorted.length - 1) >> 1]) / 2);
}

/**
 * @param {Spendings['includeCollected']} a
 * @param {Spendings['includeCollected']} b
 */
function checkAlike(a, b) {
  if (a === null || b === null || a === b) return;
  throw codedError(
    'NOT_COMPARABLE',
    `One profile was recorded with includeCollected: ${a} and another with ${b}, so they count different things. Record them alike.`,
  );
}

/** @param {Call} call */
function namedCaller({ caller }) {
  while (caller && (caller.frame.file === '' || caller.frame.functionName === ANONYMOUS))
    caller = caller.caller;
  return caller?.frame.functionName ?? '';
}

/**
 * @param {Pick<Frame, 'functionName' | 'file'>} frame Functions of one name in one file get the
 *   same key.
 */
const namesakeKey = ({ functionName, file }) => `${functionName}\n${file}`;

/**
 * The median over several recordings of the same work.
 * @param {import('../types').Profile[]} profiles
 * @param {{ addsUpNamesakes?: boolean }} options Whether the functions of one name in a file share
 *   a row. Such a row has no line, since its bytes belong to none.
 * @returns {Spendings}
 */
function spendingsOf(profiles, { addsUpNamesakes = false } = {}) {
  /** @type {Map<string, { frame: Frame, makers: Map<string, Frame>, callers: Map<string, number>, bytes: number[] }>} */
  const tallies = new Map();
  /** @param {Frame} frame */
  const tallyOf = (frame) => {
    const key = addsUpNamesakes ? namesakeKey(frame) : frameKey(frame);
    const tally = tallies.get(key) ?? {
      frame,
      makers: new Map(),
      callers: new Map(),
      bytes: profiles.map(() => 0),
    };
    tallies.set(key, tally);
    return tally;
  };
  const includeCollected = profiles[0].includeCollected ?? null;
  for (const [at, profile] of profiles.entries()) {
    checkAlike(includeCollected, profile.includeCollected ?? null);
    for (const call of callsOf(profile).filter(({ totalBytes }) => totalBytes > 0)) {
      const [{ callers }, caller] = [tallyOf(call.frame), namedCaller(call)];
      callers.set(caller, (callers.get(caller) ?? 0) + call.totalBytes);
      if (call.selfBytes === 0) continue;
      const maker = chargedFrame(call);
      const { bytes, makers } = tallyOf(maker);
      bytes[at] += call.selfBytes;
      makers.set(frameKey(maker), maker);
    }
  }
  const rows = [...tallies.values()].map(({ frame, makers, callers, bytes }) => ({
    ...([...makers.values()][0] ?? frame),
    ...(makers.size > 1 && { line: 0, column: 0, namesakes: makers.size }),
    callers: [...callers]
      .sort((a, b) => b[1] - a[1])
      .slice(0, MAX_CALLERS)
      .map(([name]) => name),
    bytes: median(bytes),
  }));
  return {
    totalBytes: median(profiles.map((profile) => profile.totalBytes)),
    includeCollected,
    functions: rows.filter(({ bytes }) => bytes > 0).sort((a, b) => b.bytes - a.bytes),
    landmarks: rows.filter(({ bytes }) => bytes === 0),
  };
}

module.exports = { spendingsOf, checkAlike, namesakeKey };
