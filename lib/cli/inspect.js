'use strict';
const { InvalidArgumentError, Option } = require('commander');
const { checkArgument, is } = require('../options.js');
const { act, parse, withSourceMaps } = require('./command.js');
const { openHeap } = require('./inputs.js');

/** @typedef {[path: string, value: string]} Filter */
/**
 * @typedef {object} Flags
 * @property {Filter[]} [where]
 * @property {string} [groupBy]
 * @property {boolean} [keys]
 * @property {boolean} [heldBy]
 * @property {boolean} [breakdown]
 * @property {number} [depth]
 * @property {number} [top]
 * @property {number} [skip]
 */

const DEFAULT_TOP = { rows: 5, others: 15 };

/** @type {(text: string, earlier: Filter[] | undefined) => Filter[]} */
function parseFilter(text, earlier = []) {
  const [, path, value] = /^((?:"[^"]*"|[^="])+)=(.*)$/s.exec(text) ?? [];
  if (!path)
    throw new InvalidArgumentError('Expected a field and a value, as in tenant.name=acme.');
  return [...earlier, [path, value]];
}

/**
 * @param {Flags} flags
 * @returns {import('../results/inspection.js').Wishes['wanted']}
 */
function wantedBy({ groupBy, keys, heldBy, breakdown }) {
  if (groupBy !== undefined) return ['groups'];
  if (keys) return ['keys'];
  if (heldBy) return ['holders'];
  return breakdown ? ['breakdown'] : ['rows', 'frees'];
}

/** @type {(args: string[], flags: Flags, context: import('./command.js').Context) => Promise<import('./command.js').Outcome>} */
async function inspect([file, selector], flags, context) {
  const { where: filters = [], groupBy, depth = 2, top, skip = 0 } = flags;
  const { parsePath, parseSelector } = require('../results/selector.js');
  // A large file takes long to open, so these fail first.
  parseSelector(selector);
  for (const path of [...filters.map(([field]) => field), groupBy ?? []].flat()) parsePath(path);
  const { MAX_DEPTH } = require('../results/selection.js');
  checkArgument('heapline inspect', '--depth', depth, is.integer(0, MAX_DEPTH));
  const wanted = wantedBy(flags);
  const limit = top ?? DEFAULT_TOP[wanted[0] === 'rows' ? 'rows' : 'others'];
  const data = await require('../results/inspection.js').inspectHeap(
    await openHeap(file, context),
    { selector, filters },
    { wanted, path: groupBy, depth, limit, offset: skip, ...context.job },
  );
  const { formatInspection } = require('../text/inspection-text.js');
  return {
    data,
    text: () => formatInspection(data, { groupedBy: groupBy, skipped: skip }, context.paint),
  };
}

/** @param {import('commander').Command} program */
function addTo(program) {
  const command = program
    .command('inspect')
    .description('look inside a holder: its entries, keys and fields, and who else holds them')
    .argument('<file>', 'a .heapsnapshot or .heaptimeline')
    .argument('<selector>', "a holder from a report, as in 'cache[*].user'; class:Order; or @123")
    .option('--where <field=value>', 'only those with this value; may be repeated', parseFilter);
  const questions = [
    new Option('--group-by <field>', 'count them by a field, such as tenant.name'),
    new Option('--keys', "a container's keys, by their common beginnings"),
    new Option('--held-by', 'all that refers to them'),
    new Option('--breakdown', 'what their bytes are, by field and by class'),
  ];
  const names = questions.map((option) => option.attributeName());
  for (const option of questions)
    command.addOption(option.conflicts(names.filter((name) => name !== option.attributeName())));
  command
    .option('--depth <count>', 'as for util.inspect (default: 2)', parse.count)
    .option('--top <count>', 'how many rows to show (default: 5 values, or 15 groups)', parse.count)
    .option('--skip <count>', 'how many rows to leave out first', parse.count);
  act(withSourceMaps(command), inspect);
}

module.exports = { addTo, inspect };
