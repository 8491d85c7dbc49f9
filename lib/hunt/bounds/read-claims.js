'use strict';
// Reads what the code and the state around some growing holders say about their bounds.
const { now } = require('../../native/loop.js');
const { ExpressionValues } = require('./expression-values.js');
const { onlyGains, readHolderCode } = require('./holder-code.js');
const { Lifetimes } = require('./lifetimes.js');
const { Limits } = require('./limits.js');
const { LiveObjects } = require('./live-objects.js');
const { limitOfSlots, readSlots } = require('./slots.js');
const { pendingTimers } = require('./timers.js');

/** @typedef {import('../../verdict/observations').Claim} Claim */

/**
 * A count is read twice, with a little work between, to see whether it moves and how fast.
 * @param {import('../threads/thread').Thread} thread
 * @param {import('../pacer.js').Pacer} pacer
 * @param {import('../../source/sources.js').Sources} sources
 * @param {import('../course/steps').ReadingPlan} plan
 * @returns {Promise<Claim[]>} One for each row.
 */
async function readClaims(thread, pacer, sources, { rows, span: wanted, ms }) {
  const { seen } = pacer;
  const live = new LiveObjects(thread);
  const holders = rows.map((row) => {
    const code = readHolderCode(sources, row);
    const values = new ExpressionValues(live, code);
    return {
      row,
      code,
      limits: new Limits(live, values, code),
      lifetimes: new Lifetimes(live, values, code, seen.elapsedMs),
    };
  });
  /** @param {(typeof holders)[0]} holder */
  const blank = ({ row, code, limits }) => ({
    row,
    window: seen.windows.length - 1,
    at: seen.at,
    onlyGains: onlyGains(code, limits),
    mayDrop: code.changes.some(
      ({ effect, node }) =>
        effect !== 'adds' || (row.holder.container === 'Array' && node.left?.computed),
    ),
  });
  try {
    for (const { limits } of holders) await limits.read();
    /** @type {Map<Claim['row'], import('./limits.js').Reading | undefined>} */
    const slots = new Map();
    for (const row of rows) slots.set(row, await readSlots(live, row));
    const hasCounts = holders.some(({ row, limits }) => limits.hasGauges || slots.get(row));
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
      const { row, limits, lifetimes } = holder;
      const lifetime = await lifetimes.shortest(pending, () => now() - workEndMs);
      await limits.read();
      claims.push({
        ...blank(holder),
        lifetime,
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
