'use strict';
// Retaining paths and stacks, for a terminal.
const { clip, count, counted, place, table } = require('./terminal.js');

/** @typedef {import('../types').Step} Step */

/** @param {Pick<Step, 'name' | 'type'>} item */
function describeItem({ name, type }) {
  if (type.endsWith('string')) return `"${clip(name, 50)}"`;
  if (name.startsWith('system / Context')) return '(scope)';
  return type === 'closure' ? `${clip(name, 60)}()` : clip(name, 70);
}

/** @param {Pick<Step, 'edge' | 'edgeType'>} step */
function describeEdge({ edge, edgeType }) {
  const text = clip(edge, 50);
  if (edge === '' && edgeType !== 'root') return '[""]';
  if (edgeType === 'property') return `.${text}`;
  if (edgeType === 'context' || edgeType === 'root' || edge.startsWith('(')) return text;
  if (edgeType === 'weak') return `(weak ${text})`;
  return /^\d+$/.test(edge) ? `[${text}]` : `(${text})`;
}

/**
 * Scopes and storage are on every path and say nothing, so only what leads out of them is shown.
 * @param {Step} step
 */
const isPlumbing = ({ edgeType, type, name, repeat, skipped }) =>
  !repeat &&
  !skipped &&
  ['internal', 'hidden'].includes(edgeType) &&
  (type === 'array' || name.startsWith('system / Context'));

/**
 * @param {Step[]} path
 * @param {import('./terminal.js').Palette} paint
 */
function formatPath(path, paint) {
  if (path.length === 0)
    return 'Only weak references lead here, so the next collection can free it.';
  const lines = path.flatMap((step, at) => {
    if (at < path.length - 1 && isPlumbing(step)) return [];
    const target = `${describeItem(step)} ${paint.dim(`@${step.id}`)}`;
    const { repeat, skipped } = step;
    const repeated =
      repeat &&
      `  (${repeat.steps === 1 ? 'this step' : `the last ${repeat.steps} steps`} ${count(repeat.times)} times)`;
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

module.exports = { describeItem, describeEdge, formatPath, formatStack };
