'use strict';
// A sampling profile's top functions, for a terminal.
const { symbolName } = require('./native-text.js');
const { clip } = require('./printable.js');
const { place, table } = require('./terminal.js');
const { bytes, count, counted, duration } = require('./units.js');

/**
 * @param {string} kind
 * @param {import('../types').GcCost} cost
 */
const describeGc = (kind, cost) =>
  counted(cost.count, `${kind} GC`) +
  (cost.count > 0
    ? ` (${duration(cost.pauseMs)} paused, longest ${duration(cost.longestMs)})`
    : '');

/** @param {import('../types').Cost} cost A native function is named as `symbol [module]`. */
function shortName({ functionName }) {
  const [, symbol, module] = /^(.*\)(?: const)?) (\[[^\]]+\])$/.exec(functionName) ?? [];
  return symbol ? `${symbolName({ symbol })} ${module}` : functionName;
}

/**
 * @param {Pick<import('../types').Profile, 'totalBytes' | 'includeCollected' | 'interval' | 'gc'>} profile
 * @param {import('../types').Cost[]} top
 */
function formatProfile({ totalBytes, includeCollected, interval, gc }, top) {
  const what =
    includeCollected === undefined ? 'sampled' : includeCollected ? 'allocated' : 'still live';
  const lines = [
    `${bytes(totalBytes)} ${what}${interval ? `, estimated from one sample per ${bytes(interval)}` : ''}`,
  ];
  if (gc) lines.push(`${describeGc('minor', gc.minor)}, ${describeGc('major', gc.major)}`);
  const rows = top.map((cost) => [
    count(cost.selfBytes / 1024),
    clip(shortName(cost), 48),
    place(cost),
  ]);
  lines.push(
    '',
    rows.length > 0
      ? table([['KB', 'function', 'file:line'], ...rows], 'rll')
      : 'No samples. Record for longer, or lower the interval.',
  );
  return lines.join('\n');
}

module.exports = { formatProfile };
