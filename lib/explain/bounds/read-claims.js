'use strict';
// Reads what the code and the state around some growing holders say about their bounds.
const { now } = require('../../native/loop.js');
const { ExpressionValues } = require('./expression-values.js');
const { firstImpressionOf, readHolderCode } = require('./holder-code.js');
const { Lifetimes } = require('./lifetimes.js');
const { Limits } = require('./limits.js');
const { LiveObjects } = require('./live-objects.js');
const { limitOfSlots, readSlots } = require('./slots.js');
const { isInScripts, pendingTimers } = require('./timers.js');

/** @typedef {import('../../verdict/looks').Claim} Claim */

/**
 * A count is read twice, with a little work between, to see whether it moves and how fast.
 * @param {import('../../threads/thread').Thread} thread
 * @param {import('../../observe/driven/pacer.js').Pacer} pacer
 * @param {import('../../source/sources.js').Sources} sources
 * @param {import('../../schedule/driven/steps').ReadingPlan} plan
 * @returns {Promise<Claim[]>} One for each holder.
 */
async function readClaims(thread, pacer, sources, { holders: asked, span: wanted, ms }) {
  const { seen } = pacer;
  const rows = asked.map(({ row }) => row);
  const live = new LiveObjects(thread);
  const holders = rows.map((row) => {
    const code = readHolderCode(sources, row);
    const values = new ExpressionValues(live, code);
    const limits = new Limits(live, values, code);
    const lifetimes = new Lifetimes(live, values, code, seen.elapsedMs);
    return { row, code, limits, lifetimes, impression: firstImpressionOf(code, limits) };
  });
  /** @param {(typeof holders)[0]} holder */
  const blank = ({ impression }) => ({ at: seen.at, ...impression });
  try {
    for (const { limits } of holders) await limits.read();
    /** @type {Map<(typeof rows)[0], import('./limits.js').Reading | undefined>} */
    const slots = new Map();
    for (const row of rows) slots.set(row, await readSlots(live, row));
    const hasCounts = holders.some(({ row, limits }) => limits.hasComparisons || slots.get(row));
    const mayExpire = holders.some(({ lifetimes }) => lifetimes.mayHaveOne);
    if (!mayExpire && !hasCounts) return holders.map(blank);
    const timersBefore = mayExpire ? await pendingTimers(live) : [];
    const span = await pacer.run({ span: wanted, ms });
    const workEndMs = now();
    const pending = (mayExpire ? await pendingTimers(live) : []).map((timers) => {
      const before = timersBefore.find(
        ({ text, name }) => text === timers.text && name === timers.name,
      );
      return {
        ...timers,
        comeWithWork: timers.count > Math.min(before?.count ?? 0, Math.max(1, span / 2)),
      };
    });
    /** @type {Claim[]} */
    const claims = [];
    for (const holder of holders) {
      const { row, code, limits, lifetimes } = holder;
      const lifetime = await lifetimes.shortest(pending, () => now() - workEndMs);
      await limits.read();
      claims.push({
        ...blank(holder),
        lifetime,
        hasTimer:
          lifetimes.mayHaveOne &&
          pending.some((timers) => !timers.comeWithWork && isInScripts(timers, code)),
        limit:
          (await limits.nearest(span, lifetimes.isByAge)) ??
          limitOfSlots([slots.get(row), slots.get(row) && (await readSlots(live, row))], span),
      });
    }
    return claims;
  } finally {
    await live.release();
  }
}

module.exports = { readClaims };
