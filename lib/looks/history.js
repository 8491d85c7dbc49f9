'use strict';
// The looks at one heap so far. Each is plain data, so that no heap has to stay open.
const { OWN_FOLDER } = require('../native/own-folder.js');
const { ask } = require('../results/questions.js');
const { LOOKS } = require('../verdict/policy.js');
const { followTracks } = require('../verdict/tracks.js');
const { judgeTrends } = require('../verdict/trends.js');

/** @typedef {import('../verdict/looks').Looks} Looks */
/** @typedef {import('../verdict/looks').Trend} Trend */
/** @typedef {import('../verdict/observations').Row} Row */
/** @typedef {import('../types').Heap & { timeline?: () => unknown[] }} Heap */
/** @typedef {{ at: number, row: Row, numbers: import('./census-objects.js').Numbers }} Reading */
/**
 * @typedef {Trend & { row: Row, contents: import('../source/entry-site.js').Contents, readings: Reading[], keeper?: Pick<Row, 'stack' | 'specimen'> }} Evidence
 *   `readings` are from the last look or two. For `keeper`, see kept-modules.js.
 */

/** Explaining a holder takes a pass over a part of the heap, and a report has room for no more. */
const MOST_EXPLAINED = { growing: 12, others: 5 };

const NO_PARTS = '[]';

class History {
  /** @type {Looks} It is empty until the first `add()`. */
  looks = /** @type {any} */ ([]);
  /** @type {Evidence[]} As of the last `explain()`. */
  evidence = [];
  #tracks = 0;

  get latest() {
    return /** @type {import('../verdict/looks').Look<import('../verdict/looks').NamedHolding>} */ (
      this.looks.at(-1)
    );
  }

  /** Anything smaller is folded into its owner by a census, or is lost in the noise of a snapshot. */
  get floorBytes() {
    return Math.max(LOOKS.floor.bytes, this.latest.totalBytes * LOOKS.floor.shareOfHeap);
  }

  /** A thread that is followed from its start has held nothing then. */
  addEmptyStart() {
    this.looks.push({ number: 0, at: 0, work: 0, totalBytes: 0, externalBytes: 0, holdings: [] });
  }

  /**
   * @param {Heap} heap
   * @param {{ at: number, work: number, number?: number, samplingInterval?: number }} facts
   * @param {import('../types').JobOptions} [job]
   */
  async add(heap, { at, work, number, samplingInterval: interval = 0 }, job) {
    const { holdings, ...totals } = await ask([heap], 'holdings', {
      samplingInterval: interval,
      ...job,
    });
    const before = this.latest;
    const look = {
      number: number ?? (before ? before.number + 1 : 0),
      at,
      work,
      ...totals,
      ...(interval > 0 && { sampling: { interval, looks: Number(heap.timeline?.().length) - 1 } }),
      holdings: followTracks(
        before?.holdings ?? [],
        holdings.filter(
          (/** @type {{ script: string }} */ one) => !one.script.startsWith(OWN_FOLDER),
        ),
        () => this.#tracks++,
      ),
    };
    // Earlier looks keep only their figures, since a watcher has them on the heap that it watches.
    if (before)
      /** @type {import('../verdict/looks').Look} */ (before).holdings = before.holdings.map(
        ({ track, bytes, storeBytes, externalBytes, entries, parts }) => ({
          track,
          bytes,
          storeBytes,
          externalBytes,
          entries,
          parts,
        }),
      );
    this.looks.push(look);
  }

  /**
   * @param {Trend} trend
   * @returns {string} Of the first look in its stretch in which the holder is large enough to have any.
   */
  #earlierParts({ holding: { track }, from }) {
    const earlier = this.looks.slice(this.looks.indexOf(from), -1).flatMap((look) => look.holdings);
    return earlier.find((one) => one.track === track && one.parts !== NO_PARTS)?.parts ?? NO_PARTS;
  }

  /**
   * Judges each holder's trend, and asks the heap about those that matter.
   * @param {Heap} heap The one that was added last.
   * @param {import('../verdict/looks').LookTerms} terms
   * @param {import('../types').JobOptions} [job]
   */
  async explain(heap, terms, job) {
    const all = judgeTrends(this.looks, terms);
    /** @param {Trend['status']} wanted */
    const withStatus = (wanted) => all.filter(({ status }) => status === wanted);
    const trends = [
      ...[...withStatus('leak'), ...withStatus('open')].slice(0, MOST_EXPLAINED.growing),
      ...withStatus('bounded')
        .sort((a, b) => b.grownBytes + b.bornBytes - a.grownBytes - a.bornBytes)
        .slice(0, MOST_EXPLAINED.others),
    ];
    const query = {
      holdings: trends.map((trend) => ({
        key: trend.holding.key,
        grownBytes: Math.max(1, trend.grownBytes),
        memberKeys: trend.memberKeys,
        earlierParts: this.#earlierParts(trend),
      })),
      ownFolder: OWN_FOLDER,
      samplingInterval: this.latest.sampling?.interval ?? 0,
    };
    /** @type {Row[]} */
    const rows =
      trends.length > 0 ? await ask([heap], 'holdingEvidence', { ...query, ...job }) : [];
    const evidence = [];
    for (const [at, trend] of trends.entries()) {
      const row = { ...rows[at], externalBytesDelta: trend.externalGrownBytes };
      const ids = row.path.flatMap(({ id, variable }) => [id, variable?.viewerId || id]);
      const numbers = terms.areStored ? {} : await ask([heap], 'numbersAround', { ids });
      const earlier = this.evidence.find(({ holding }) => holding.track === trend.holding.track);
      evidence.push({
        ...trend,
        row,
        contents: await ask([heap], 'contents', { id: row.holderId }),
        readings: [...(earlier?.readings.slice(-1) ?? []), { at: this.latest.at, row, numbers }],
      });
    }
    this.evidence = evidence;
  }
}

module.exports = { History };
