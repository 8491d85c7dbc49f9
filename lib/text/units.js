'use strict';
// Amounts as people read them. The report page uses this file too, so it requires nothing.

/** @param {number} value */
const count = (value) => String(Math.round(value)).replace(/\B(?=(\d{3})+$)/g, ',');

/**
 * @param {number} value
 * @param {string} one
 * @param {string} [several]
 */
const counted = (value, one, several = `${one}s`) =>
  `${count(value)} ${Math.round(Math.abs(value)) === 1 ? one : several}`;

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

/** @param {number} ms As one would say it: `9 hours`. */
function inWords(ms) {
  /** @type {[string, number][]} */
  const units = [
    ['year', 31_536_000],
    ['day', 86_400],
    ['hour', 3600],
    ['minute', 60],
  ];
  const [name, seconds] = units.find(([, one]) => ms >= 2000 * one) ?? ['second', 1];
  return counted(ms / 1000 / seconds, name);
}

/**
 * The bytes of a rate as they are shown: per hour for the unit `hourly`, and otherwise per unit.
 * @type {(value: number, unit: string) => string}
 */
const bytesInPeriod = (value, unit) => bytes(unit === 'hourly' ? 3600 * value : value);

/** @param {string} unit */
const period = (unit) => ({ hourly: 'an hour', second: 'a second' })[unit] ?? `per ${unit}`;

/** @type {(value: number, unit: string) => string} */
const rate = (value, unit) => `${bytesInPeriod(value, unit)} ${period(unit)}`;

/** @param {string} unit */
const nounOf = (unit) => (unit === 'hourly' ? 'second' : unit);

/** @type {(span: number, unit: string) => string} */
const spanOf = (span, unit) =>
  nounOf(unit) === 'second' ? inWords(1000 * span) : counted(span, unit);

/**
 * The unit in which a report's rates are shown. `hourly` means that they are stored per second and
 * shown per hour.
 * @param {Partial<Pick<import('../types').LeakReport, 'unit' | 'observed'>>} report One that the
 *   first release stored has no unit.
 */
function unitOf({ unit = 'run', observed }) {
  if (!observed || observed.kind === 'command') return unit;
  return unit === 'run' ? 'snapshot' : 'hourly';
}

/** @param {import('../types').Change} row */
function describeChange({ beforeBytes, afterBytes, change, isBeforeAtMost }) {
  if (change === 'noise' && (beforeBytes === 0 || afterBytes === 0)) return 'noise';
  if (beforeBytes === 0 || afterBytes === 0) return afterBytes === 0 ? 'gone' : 'new';
  const percent = `${signed(Math.round(100 * (afterBytes / beforeBytes - 1)), count)}%`;
  if (change === 'noise') return `${percent}, noise`;
  return isBeforeAtMost ? `${percent} or more` : percent;
}

module.exports = {
  count,
  counted,
  bytes,
  signed,
  duration,
  inWords,
  bytesInPeriod,
  period,
  rate,
  nounOf,
  spanOf,
  unitOf,
  describeChange,
};
