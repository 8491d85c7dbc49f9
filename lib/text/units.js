'use strict';
// Amounts as people read them. The report page uses this file too, so it requires nothing.

/** @param {number} value */
const count = (value) => String(Math.round(value)).replace(/\B(?=(\d{3})+$)/g, ',');

/**
 * @param {number} value
 * @param {string} noun
 */
const counted = (value, noun) => `${count(value)} ${noun}${Math.round(value) === 1 ? '' : 's'}`;

/** @param {number} value A KB is 1,024 bytes. */
function bytes(value) {
  const units = ['B', 'KB', 'MB', 'GB', 'TB'];
  let unit = 0;
  for (; Math.abs(value) >= 1024 && unit < units.length - 1; unit++) value /= 1024;
  return `${unit === 0 ? Math.round(value) : value.toFixed(1)} ${units[unit]}`;
}

/**
 * @param {number} value
 * @param {(value: number) => string} format
 */
const signed = (value, format) => (value > 0 ? '+' : '') + format(value);

/** @param {number} ms */
function duration(ms) {
  if (ms < 1000) return `${ms < 10 ? ms.toFixed(1) : Math.round(ms)} ms`;
  if (ms < 120_000) return `${(ms / 1000).toFixed(1)} s`;
  if (ms < 7_200_000) return `${Math.round(ms / 60_000)} min`;
  return ms < 172_800_000 ? `${Math.round(ms / 3_600_000)} h` : `${count(ms / 86_400_000)} days`;
}

/** @param {import('../types').Change} row */
function describeChange({ beforeBytes, afterBytes, change, isBeforeAtMost }) {
  if (change === 'noise' && (beforeBytes === 0 || afterBytes === 0)) return 'noise';
  if (beforeBytes === 0 || afterBytes === 0) return afterBytes === 0 ? 'gone' : 'new';
  const percent = `${signed(Math.round(100 * (afterBytes / beforeBytes - 1)), count)}%`;
  if (change === 'noise') return `${percent}, noise`;
  return isBeforeAtMost ? `${percent} or more` : percent;
}

module.exports = { count, counted, bytes, signed, duration, describeChange };
