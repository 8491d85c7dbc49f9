'use strict';
// Amounts as people type them. Both give undefined for anything else.

/**
 * @param {Record<string, number>} units
 * @returns {(text: string) => number | undefined}
 */
const parserFor = (units) => (text) => {
  const [, amount, unit] = /^(\d*\.?\d+) ?([a-z]*)$/.exec(text.toLowerCase()) ?? [];
  return Object.hasOwn(units, unit) ? Number(amount) * units[unit] : undefined;
};

const parseDuration = parserFor({ '': 1, ms: 1, s: 1000, m: 60_000, h: 3_600_000 });

const sizes = ['k', 'm', 'g'].flatMap((letter, at) =>
  ['', 'b', 'i', 'ib'].map((rest) => [letter + rest, 1024 ** (at + 1)]),
);
const parseBytes = parserFor({ '': 1, b: 1, ...Object.fromEntries(sizes) });

module.exports = { parseDuration, parseBytes };
