'use strict';
// The wording of a path's steps. The report page uses this file too.
const { clip } = require('./printable.js');
const { count, counted, period } = require('./units.js');

/** @typedef {import('../types').Step} Step */

const MAX_STEPS_TO_VARIABLE = 7;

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
  if (edge === '…') return '[…]';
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

/** @param {NonNullable<Step['repeat']>} repeat */
const describeRepeat = ({ steps, times }) =>
  `${steps === 1 ? 'this step' : `the last ${steps} steps`} ${count(times)} times`;

/**
 * @param {number | undefined} perRun
 * @param {string} unit
 */
function describeCount(perRun, unit) {
  if (!perRun || perRun < 0) return '';
  const [amount, noun] = unit === 'hourly' ? [3600 * perRun, 'hour'] : [perRun, unit];
  return amount <= 2 / 3
    ? `1 in ${counted(1 / amount, noun)}`
    : `${count(Number(amount.toPrecision(3)))} ${period(unit)}`;
}

/**
 * Shortens a long path to its root and the steps from its last variable on. How a module or a
 * framework is reached does not matter to someone who can search for the variable.
 * @param {Step[]} path
 */
function fromLastVariable(path) {
  const variable = path.findLastIndex(
    (step, at) =>
      step.edgeType === 'context' &&
      !path.slice(0, at + 1).some((before) => before.repeat && before.repeat.times > 5),
  );
  if (variable < MAX_STEPS_TO_VARIABLE) return path;
  return [path[0], { ...path[variable], skipped: variable - 1 }, ...path.slice(variable + 1)];
}

module.exports = {
  describeItem,
  describeEdge,
  describeRepeat,
  describeCount,
  isPlumbing,
  fromLastVariable,
};
