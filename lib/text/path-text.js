'use strict';
// Retaining paths and stacks, for a terminal.
const { describeEdge, describeItem, describeRepeat, isPlumbing } = require('./steps.js');
const { clip } = require('./printable.js');
const { place, table } = require('./terminal.js');
const { counted } = require('./units.js');

/** @typedef {import('../types').Step} Step */

/**
 * @param {Step[]} path
 * @param {import('./terminal.js').Palette} paint
 * @param {boolean} [hasIds] The user has the file in which they can be looked up.
 */
function formatPath(path, paint, hasIds = true) {
  if (path.length === 0)
    return 'Only weak references lead here, so the next collection can free it.';
  const lines = path.flatMap((step, at) => {
    if (at < path.length - 1 && isPlumbing(step)) return [];
    const target = describeItem(step) + (hasIds ? ` ${paint.dim(`@${step.id}`)}` : '');
    const { repeat, skipped } = step;
    const repeated = repeat && `  (${describeRepeat(repeat)})`;
    const line = (at === 0 ? target : `└ ${describeEdge(step)} → ${target}`) + (repeated ?? '');
    return skipped ? [`… ${counted(skipped, 'more step')}`, line] : [line];
  });
  return lines.join('\n');
}

/** @param {import('../types').Frame[]} stack */
const formatStack = (stack) =>
  table(
    stack.map((frame) => [clip(frame.functionName, 48), place(frame)]),
    'll',
  );

module.exports = { formatPath, formatStack };
