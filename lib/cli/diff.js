'use strict';
const { codedError } = require('../errors.js');
const { formatDiff } = require('../text/heap-text.js');
const { act, parse, withSourceMaps } = require('./command.js');
const { openAny, openHeap, openProfile } = require('./inputs.js');

/** @param {import('commander').Command} program */
function addTo(program) {
  const command = program
    .command('diff')
    .description('what grew or shrank, by holder and by class; or for two profiles, by function')
    .argument('<before>', 'a .heapsnapshot, .heaptimeline or .heapprofile')
    .argument('<after>', 'a later one, from the same process or another')
    .argument('[final]', 'also list what was born between the first two and is still alive here')
    .option('--top <count>', 'how many rows to show', parse.count, 10);
  act(withSourceMaps(command), async (files, { top }, context) => {
    const first = await openAny(files[0], context);
    if (first.kind === 'profile') {
      if (files[2])
        throw codedError(
          'WRONG_FORMAT',
          'A third file needs snapshots, but these are profiles. Leave it out.',
        );
      const data = require('../budget/compare.js').compareProfiles(
        first,
        await openProfile(files[1], context),
      );
      return { data, text: () => require('../text/budget-text.js').formatComparison(data, top) };
    }
    /** @type {import('../types').Heap[]} */
    const heaps = [first];
    for (const file of files.slice(1))
      if (file !== undefined) heaps.push(await openHeap(file, context));
    const data = await require('../results/diff.js').diff(heaps[0], heaps[1], {
      final: heaps[2],
      ...context.job,
    });
    return { data, text: () => formatDiff(data, top, context.paint) };
  });
}

module.exports = { addTo };
