'use strict';
// The looks at one heap so far, from censuses or from stored snapshots. Each is plain data, so that no
// heap has to stay open.
const { sum } = require('../groups.js');
const { OWN_FOLDER } = require('../native/own-folder.js');
const { ask } = require('../results/questions.js');
const { isOnStack } = require('../source/structures.js');
const { hasLevels, judgeOf } = require('../verdict/holders.js');
const { BOUNDS, JUDGE, LIVE } = require('../verdict/policy.js');
const { findMembers } = require('./members.js');
const { weightOf } = require('./peak.js');
const { withIds } = require('./tracks.js');

/** @typedef {import('../verdict/looks').Row} Row */
/** @typedef {import('../verdict/looks').Terms} Terms */
/** @typedef {import('../verdict/trend.js').Trend} Trend */
/** @typedef {import('../types').Heap & { timeline?: () => unknown[] }} Heap */
/** @typedef {import('./members.js').Level & { parts: string }} Level */
/** @typedef {Omit<import('../verdict/looks').Look, 'levels'> & { levels: Map<number, Level> }} Look */
/** @typedef {import('./tracks.js').Named & import('./members.js').Named} Named */
/**
 * See src/core/analysis/growth/holdings.h.
 * @typedef {Omit<Named, 'id'> & Omit<Level, 'cohorts' | 'grainBytes'> & { sampledBytes: number }} Holding
 */
/**
 * @typedef {import('../verdict/looks').Holder & {
 *   isGrowing: boolean, contents: import('../source/entry-site.js').Contents,
 *   readings: { at: number, row: Row, numbers: import('../explain/bounds/census-objects.js').Numbers }[],
 *   keeper?: Pick<Row, 'stack' | 'specimen'> }} SeenHolder
 *   `readings` are from the last few looks. For `keeper`, see lib/explain/kept-modules.js.
 */

/** Explaining a holder takes a pass over a part of the heap, and a report has room for no more. */
const MOST_BOUNDED = 5;
const NO_PARTS = '[]';

/**
 * @param {Holding} holding
 * @param {{ number: number, samplingInterval: number }} look
 * @returns {Level}
 */
function levelOf(
  { bytes, storeBytes, externalBytes, entries, parts, samplesByAge, sampledBytes },
  look,
) {
  const samples = sum(samplesByAge.map(([, count]) => count));
  // A Buffer's contents are never sampled, so each sample stands for its share of those too.
  const scale = (bytes - storeBytes) / Math.max(1, bytes - storeBytes - externalBytes);
  return {
    bytes,
    storeBytes,
    externalBytes,
    entries,
    parts,
    cohorts: samplesByAge.map(([age, count]) => [look.number - age, count]),
    grainBytes: Math.max(1, scale) * (samples > 0 ? sampledBytes / samples : look.samplingInterval),
  };
}

class History {
  /** @type {Look[]} */
  looks = [];
  /** @type {SeenHolder[]} As of the last `explain()`. Those that grow come first. */
  holders = [];
  /** The fastest leak that any other holder could hide. */
  unseenRate = 0;
  /** Of the latest look, or 0 if it has no samples. */
  samplingInterval = 0;
  /** @type {Named[]} At the latest look. */
  #named = [];
  #ids = 0;
  /** @type {import('./peak.js').Weight} Of the latest look. */
  weight = { liveBytes: 0, holdings: [] };
  /** @type {number[]} The highest id in each snapshot, as far back as they share their ids. */
  #lastIds = [];

  get latest() {
    return /** @type {Look} */ (this.looks.at(-1));
  }

  /** Anything smaller is folded into its owner by a census, or is lost in the noise of a snapshot. */
  get minBytes() {
    return Math.max(LIVE.min.bytes, this.latest.totalBytes * LIVE.min.shareOfHeap);
  }

  /** A thread that is followed from its start has held nothing then. */
  addEmptyStart() {
    this.looks.push({
      number: 0,
      at: 0,
      work: 0,
      ms: 0,
      totalBytes: 0,
      externalBytes: 0,
      levels: new Map(),
    });
  }

  /**
   * @param {Heap} heap
   * @param {{ at: number, work: number, number?: number, samplingInterval?: number, sharesIds?: boolean }} facts
   *   `at` is in seconds, if the time is known. `sharesIds` is with the look before.
   * @param {import('../types').JobOptions} [job]
   */
  async add(
    heap,
    { at, work, number = (this.latest?.number ?? -1) + 1, samplingInterval = 0, sharesIds },
    job,
  ) {
    const earlierLastIds = sharesIds ? this.#lastIds : [];
    /** @type {{ holdings: Holding[], liveBytes: number, totalBytes: number, externalBytes: number, lastId: number }} */
    const { holdings, lastId, liveBytes, ...totals } = await ask([heap], 'holdings', {
      samplingInterval,
      earlierLastIds,
      ...job,
    });
    this.weight = weightOf(liveBytes, holdings);
    this.#lastIds = [...earlierLastIds, lastId];
    const earlierLooks =
      samplingInterval > 0 ? Number(heap.timeline?.().length) - 1 : earlierLastIds.length;
    const all = holdings.filter(({ script }) => !script.startsWith(OWN_FOLDER));
    const named = withIds(this.#named, all, () => this.#ids++);
    this.#named = named;
    this.samplingInterval = samplingInterval;
    this.looks.push({
      number,
      at,
      work,
      ms: 1000 * at,
      ...totals,
      ...(samplingInterval + earlierLooks > 0 && { cohortsSince: number - earlierLooks }),
      levels: new Map(named.map((one) => [one.id, levelOf(one, { number, samplingInterval })])),
    });
  }

  /**
   * The trend of each holder that has changed, with its members.
   * @param {Terms} terms
   * @param {(holder: Named) => number} minFactorOf
   */
  #judge(terms, minFactorOf) {
    const judge = judgeOf(this.looks, terms);
    const levelsOf = (/** @type {Named} */ { id }) =>
      this.looks.map(({ levels }) => levels.get(id));
    /** @type {(holder: Named, members?: Named[]) => { holder: Named, members: Named[], minFactor: number, trend: Trend }} */
    const judged = (holder, members = []) => {
      const minFactor = minFactorOf(holder);
      return {
        holder,
        members,
        minFactor,
        trend: judge({ id: holder.id, memberIds: members.map(({ id }) => id), minFactor }),
      };
    };
    const containers = [
      ...findMembers(this.#named, levelsOf, (one) => judged(one).trend.status === 'leak'),
    ]
      .map(([container, members]) => judged(container, members))
      .filter(({ trend }) => trend.status !== 'bounded');
    const taken = new Set(containers.flatMap(({ holder, members }) => [holder, ...members]));
    // Most holders never change, and a watcher does this on the program's event loop.
    const hasChanged = (/** @type {Named} */ holder) =>
      levelsOf(holder).some(
        (level) =>
          Math.abs((level?.bytes ?? 0) - holder.bytes) > terms.minBytes / 2 ||
          level?.cohorts.length,
      );
    return [
      ...containers,
      ...this.#named.filter((one) => !taken.has(one) && hasChanged(one)).map((one) => judged(one)),
    ];
  }

  /**
   * @param {number} id
   * @param {Trend} trend
   * @returns {string} Of the first look in its stretch in which the holder is large enough to have any.
   */
  #earlierParts(id, { stretch }) {
    const earlier = this.looks.slice(0, -1).filter(({ number }) => number >= stretch[0].number);
    return (
      earlier
        .map(({ levels }) => levels.get(id)?.parts ?? NO_PARTS)
        .find((parts) => parts !== NO_PARTS) ?? NO_PARTS
    );
  }

  /**
   * Asks the heap about the holders that matter.
   * @param {Heap} heap The one that was added last.
   * @param {Terms} terms
   * @param {import('../types').JobOptions & { minFactorOf?: (holder: Named) => number }} [options]
   *   By default, what only the stack holds has to grow by more, since stale words there keep garbage alive.
   */
  async explain(
    heap,
    terms,
    { minFactorOf = (one) => (isOnStack(one) ? JUDGE.slightFactor : 1), ...job } = {},
  ) {
    const all = (hasLevels(this.looks) ? this.#judge(terms, minFactorOf) : []).sort(
      (a, b) => b.trend.grownBytes - a.trend.grownBytes,
    );
    const withStatus = (/** @type {Trend['status']} */ wanted) =>
      all.filter(({ trend }) => trend.status === wanted);
    const open = withStatus('open').sort(
      (a, b) => Number(a.trend.isSlight ?? 0) - Number(b.trend.isSlight ?? 0),
    );
    const chosen = [
      ...[...withStatus('leak'), ...open].slice(0, BOUNDS.mostHolders),
      ...withStatus('bounded')
        .filter(
          ({ trend }) =>
            Math.max(trend.grownBytes, trend.turnsOver ? trend.bornBytes : 0) >= terms.minBytes,
        )
        .slice(0, MOST_BOUNDED),
    ];
    this.unseenRate = Math.max(
      0,
      ...all.filter((one) => !chosen.includes(one)).map(({ trend }) => trend.unseenRate),
    );
    const query = {
      holdings: chosen.map(({ holder, members, trend }) => ({
        key: holder.key,
        grownBytes: Math.max(1, Math.round(trend.grownBytes)),
        // The storage of members is among what their container keeps.
        storeBytes: members.length > 0 ? 0 : Math.floor(trend.storeRate * trend.span),
        memberKeys: members.map(({ key }) => key),
        earlierParts: this.#earlierParts(holder.id, trend),
      })),
      ownFolder: OWN_FOLDER,
      samplingInterval: this.samplingInterval,
    };
    /** @type {Row[]} */
    const rows =
      chosen.length > 0 ? await ask([heap], 'holdingEvidence', { ...query, ...job }) : [];
    const holders = [];
    for (const [at, { holder, members, minFactor, trend }] of chosen.entries()) {
      const [first, last] = [trend.stretch[0].level, trend.stretch[trend.stretch.length - 1].level];
      const externalShare =
        (last.externalBytes - first.externalBytes) / Math.max(1, last.bytes - first.bytes);
      const row = {
        ...rows[at],
        externalBytesDelta: Math.min(1, externalShare) * trend.grownBytes,
      };
      const ids = row.path.flatMap(({ id, variable }) => [id, variable?.viewerId || id]);
      const numbers = await ask([heap], 'numbersAround', { ids });
      const earlier =
        this.holders.find(({ id }) => id === holder.id)?.readings.slice(-JUDGE.parts.confirmed) ??
        [];
      holders.push({
        id: holder.id,
        memberIds: members.map(({ id }) => id),
        minFactor,
        row,
        span: trend.span,
        sharesWith: row.sharesWith.flatMap((other) => chosen[other]?.holder.id ?? []),
        claims: [],
        isGrowing: trend.status !== 'bounded' && !trend.isSlight,
        contents: await ask([heap], 'contents', { id: row.holderId }),
        readings: [
          ...earlier.filter((one) => one.at < this.latest.at),
          { at: this.latest.at, row, numbers },
        ],
      });
    }
    this.holders = holders;
  }
}

module.exports = { History };
