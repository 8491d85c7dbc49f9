'use strict';
// What a hunt has seen, in the form that the judge and the schedule take. It has no clock and no
// addon, so simulated hunts keep the same record as real ones.
const { isDeepStrictEqual } = require('node:util');
const { sum } = require('../../groups.js');
const {
  isLoadersTable,
  isMostlyCompiled,
  isOnStack,
  isV8sOwn,
  isWeakTable,
  kindOf,
} = require('../../source/structures.js');
const { slopeOf, totalsOf } = require('../../verdict/curve.js');
const { plainLevel } = require('../../verdict/holders.js');
const { JUDGE, PARTS } = require('../../verdict/policy.js');
const { partsOutside } = require('../parts.js');

/** @typedef {import('../../verdict/looks').Holder} Holder */
/** @typedef {import('../../verdict/looks').Level} Level */
/** @typedef {import('../../verdict/looks').Part} Part */
/** @typedef {import('../../verdict/looks').Row} Row */
/** @typedef {import('../../schedule/driven/steps').PartReading} PartReading */
/** @typedef {import('../../schedule/driven/steps').Seen} Seen */
/** @typedef {Pick<Holder, 'row' | 'owner' | 'excuse' | 'ownsNative'>} Labelled */

/** For the level of what the hunt itself leaves on the heap when it reads code. */
const OWN_ID = -1;
/** A Map's table at its emptiest, for each entry. */
const STORE_BYTES_PER_ITEM = 56;

/**
 * Whether a row is about the program's objects. The rest of the heap is judged as a whole.
 * @param {Row} row
 * @param {number} span
 */
function isOfProgram(row, span) {
  // While a snapshot is taken, the frames on the stack are the hunt's own, and have its notes.
  if (isOnStack(row) && row.bytesDelta < JUDGE.notableBytes) return false;
  if (isV8sOwn(row) && isMostlyCompiled(row)) return false;
  if (isV8sOwn(row) || isOnStack(row))
    return row.objectsDelta >= Math.max(JUDGE.minSamples, span / 50);
  // A weak table is sized for what it held between two collections.
  return !isWeakTable(row) || row.bytesDelta > row.storeBytesAfter;
}

/**
 * Storage grows in steps, so its change within a window can be far from its rate. If it has grown
 * with the work from the start, its size says more.
 * @param {Row} row
 * @param {{ from: number, span: number }} window
 */
function storeGainOf(
  { storeBytesBefore: before, storeBytesAfter: after, itemsByInterval },
  { from, span },
) {
  if (before === 0 || after <= before) return after - before;
  const bySize = ((before + after) * span) / (2 * from + span);
  // Storage that was large before the work began says nothing by its size.
  const gain = bySize <= 2.5 * (after - before) ? bySize : after - before;
  const items = sum(itemsByInterval);
  return items > span / 2 ? Math.min(gain, STORE_BYTES_PER_ITEM * items) : gain;
}

/**
 * @param {Level} earlier
 * @param {Row} row
 * @param {{ from: number, span: number, ends: number[] }} window `ends` has the look after each round.
 * @returns {Level}
 */
function levelAfter(earlier, row, window) {
  const entryGain = row.bytesDelta - (row.storeBytesAfter - row.storeBytesBefore);
  const [storeGain, items] = [storeGainOf(row, window), sum(row.itemsByInterval)];
  const bornBytes = Math.max(row.bornBytes - row.storeBytesAfter, entryGain);
  // A string that is appended to is copied whenever it is read, and a timer that starts itself
  // again has a successor in the wait.
  const isRenewed =
    kindOf(row) === 'string' ||
    (items >= JUDGE.minSamples &&
      2 * Number(row.itemsByInterval.at(-1)) > items &&
      entryGain > bornBytes / JUDGE.slightFactor);
  return {
    bytes: earlier.bytes + entryGain + storeGain,
    storeBytes: earlier.storeBytes + storeGain,
    externalBytes: earlier.externalBytes + row.externalBytesDelta,
    // What was made after the wait has had no time to expire, and is in no cohort.
    cohorts: window.ends.map((number, round) => [number, row.itemsByInterval[round]]),
    grainBytes: items > 0 ? bornBytes / items : earlier.grainBytes,
    isRenewed,
  };
}

/**
 * @param {Holder[]} holders
 * @param {Row} row Of a later window.
 */
function findSame(holders, { holder, holderId, key, script }) {
  // A minifier gives a name of one or two letters to a variable of many scopes.
  const hasOwnName = holder.root.name.length > 2 || holder.segments.length > 0;
  return (
    holders.find(({ row }) => row.key === key) ??
    holders.find(
      ({ row }) => row.holderId === holderId && row.holder.container === holder.container,
    ) ??
    holders.find(
      ({ row }) => hasOwnName && row.script === script && isDeepStrictEqual(row.holder, holder),
    )
  );
}

/** @implements {Seen} */
class Record {
  at = 0;
  elapsedMs = 0;
  workMs = 0;
  growthBytes = 0;
  windows = 0;
  waitedMs = 0;
  isMallocSilent = false;
  /** Since the last look with levels. */
  hasReadCode = false;
  /** @type {(import('../../verdict/looks').Look & { workMs: number })[]} */
  looks = [];
  /** @type {Holder[]} */
  holders = [];
  /** @type {PartReading[]} */
  readings = [];
  /** @type {Part[]} */
  parts = [];
  /** @type {Seen['limit']} */
  limit;
  /** @type {{ series?: import('../native-history.js').NativeSeries, openings: import('../../threads/tracing/files.js').Opening[] } | undefined} Once it has been sampled. */
  native;
  /** @type {Part[]} */
  #cache = [];
  #isAfterWait = false;
  /** @type {(part: Part) => boolean} */
  isIgnored = () => false;

  /** @param {Pick<Seen, 'allowanceBytes' | 'heapRoomBytes' | 'isHeapLarge'>} room */
  constructor({ allowanceBytes, heapRoomBytes, isHeapLarge }) {
    this.allowanceBytes = allowanceBytes;
    this.heapRoomBytes = heapRoomBytes;
    this.isHeapLarge = isHeapLarge;
  }

  /** @param {number} totalBytes After a collection, and without compiled code. */
  addLook(totalBytes, at = this.at) {
    const { looks, elapsedMs: ms, workMs } = this;
    looks.push({
      number: looks.length,
      at,
      work: at,
      ms,
      workMs,
      totalBytes,
      externalBytes: 0,
      isAfterWait: this.#isAfterWait,
    });
    this.#isAfterWait = false;
  }

  /** @param {number} ms */
  noteWait(ms) {
    this.waitedMs = Math.max(this.waitedMs, ms);
    this.#isAfterWait ||= ms > 0;
  }

  /** Makes the last look the one that the holders' levels are counted from. */
  beginAtLastLook() {
    this.hasReadCode = false;
    Object.assign(this.looks[this.looks.length - 1], { isBaseline: true, levels: new Map() });
  }

  /**
   * By how much more memory grew up to a window's first measurement than in its next rounds.
   * @param {import('../../verdict/looks').Look} start
   */
  #jumpAfter({ number }) {
    const [start, ...rounds] = totalsOf(this.looks.slice(number, -1));
    return Math.max(0, rounds[0].bytes - start.bytes - slopeOf(rounds) * (rounds[0].at - start.at));
  }

  /**
   * Gives the last look its levels.
   * @param {Labelled[]} labelled What each holder has gained since the look with levels before it.
   * @param {number} rounds Each has ended in a look, the last one after the wait.
   */
  addWindow(labelled, rounds) {
    const [look, start] = [
      this.looks[this.looks.length - 1],
      this.looks.findLast(({ levels }) => levels),
    ];
    if (!start?.levels) throw new Error('A window needs a look to start from.');
    const ends = this.looks.slice(-rounds).map(({ number }) => number);
    const window = { from: start.at, span: look.at - start.at, ends };
    const levels = new Map(
      [...start.levels].map(([id, level]) => [
        id,
        { ...level, cohorts: /** @type {Level['cohorts']} */ ([]) },
      ]),
    );
    const unmatched = [...this.holders];
    const holders = labelled.map((one) => {
      const { row } = one;
      let holder = findSame(unmatched, row);
      // What no run has made, and is neither storage nor a Buffer, was made by reading the code.
      // So was new storage in Node's tables of modules, to which loading the parser adds.
      const storeBytes = isLoadersTable(row) ? 0 : row.storeBytesAfter;
      const isOfParser =
        this.hasReadCode && sum(row.itemsByInterval) + storeBytes + row.externalBytesDelta === 0;
      if (!holder && (isOfParser || !isOfProgram(row, window.span))) return undefined;
      if (holder) unmatched.splice(unmatched.indexOf(holder), 1);
      else
        this.holders.push(
          (holder = { ...one, id: this.holders.length, span: window.span, claims: [] }),
        );
      if (!isOfProgram(row, window.span) && row.bytesDelta > 0) return undefined;
      levels.set(holder.id, levelAfter(levels.get(holder.id) ?? plainLevel(0), row, window));
      holder.intakeRate = Math.max(
        holder.intakeRate ?? 0,
        (row.bornBytes - row.storeBytesAfter) / window.span,
      );
      // A row of a holder that has shrunk says little about what it keeps.
      if (row.bytesDelta > 0 || holder.row.bytesDelta <= 0) {
        const { stack, specimen } = row.stack.length > 0 ? row : holder.row;
        Object.assign(holder, one, { row: { ...row, stack, specimen }, span: window.span });
      }
      return holder;
    });
    holders.forEach((holder, at) => {
      const ids = labelled[at].row.sharesWith.flatMap((other) => holders[other]?.id ?? []);
      if (holder && ids.length > 0) holder.sharesWith = ids;
    });
    if (this.hasReadCode)
      levels.set(OWN_ID, plainLevel((levels.get(OWN_ID)?.bytes ?? 0) + this.#jumpAfter(start)));
    this.hasReadCode = false;
    Object.assign(look, { levels, cohortsSince: start.number });
    this.windows++;
  }

  /**
   * Snapshots take native memory too, so readings that follow a window go on from where the last ones
   * ended, as if the window had not been.
   * @param {PartReading[]} readings The first is from before their runs.
   */
  addRounds([first, ...later]) {
    const last = this.readings[this.readings.length - 1];
    /** @type {<Figures extends object>(now: Figures, start: Figures, base: Figures) => Figures} */
    const shifted = (now, start, base) =>
      /** @type {any} */ (
        Object.fromEntries(
          Object.entries(now).map(([name, value]) => {
            const [from, to] = [start, base].map((figures) => /** @type {any} */ (figures)[name]);
            return [name, typeof value === 'object' ? shifted(value, from, to) : value - from + to];
          }),
        )
      );
    this.addReadings(later.map((reading) => shifted(reading, first, last)));
  }

  /** @param {Part['points']} points */
  addCache(points) {
    this.#cache = [{ name: 'cached', points, minBytes: PARTS.unheldBytes / 2, isProven: true }];
    this.addReadings([]);
  }

  /** @param {PartReading[]} added */
  addReadings(added) {
    const { readings, isMallocSilent, native } = this;
    readings.push(...added);
    // Warm-up in the screen can look like a leak, so it takes the sampled rounds to prove one.
    const isProven = Boolean(native);
    /** @type {(name: 'heap' | 'buffers' | 'code', minBytes: number) => Part} */
    const part = (name, minBytes) => ({
      name,
      points: readings.map((one) => ({ at: one.at, bytes: one[name] })),
      minBytes,
      isProven,
    });
    this.parts = [
      part('heap', PARTS.nativeBytes),
      part('buffers', PARTS.nativeBytes),
      part('code', PARTS.unsteadyBytes),
      ...this.#cache,
      ...partsOutside(readings, {
        // The rounds more than double the work, so half as much is enough to call for them.
        min: isProven ? PARTS : { ...PARTS, nativeBytes: PARTS.nativeBytes / 2 },
        isProven,
        areCountsProven: isProven,
        isMallocSilent,
        series: native?.series,
      }),
    ].map((one) => ({ ...one, isIgnored: this.isIgnored(one) }));
  }
}

module.exports = { Record };
