'use strict';
const { formatDiff } = require('../text/heap-text.js');
const { act, parse } = require('./command.js');
const { openHeap } = require('./inputs.js');

/** @param {import('commander').Command} program */
function addTo(program) {
  const command = program
    .command('diff')
    .description('what grew, by holder and by class')
    .argument('<before>', 'a .heapsnapshot or .heaptimeline')
    .argument('<after>', 'a later one, from the same process or another')
    .argument('[final]', 'also list what was born between the first two and is still alive here')
    .option('--top <count>', 'how many rows to show', parse.count, 10);
  act(command, async (files, { top }, context) => {
    const heaps = [];
    for (const file of files) if (file !== undefined) heaps.push(await openHeap(file, context));
    const data = await require('../results/diff.js').diff(heaps[0], heaps[1], {
      final: heaps[2],
      ...context.job,
    });
    return { data, text: () => formatDiff(data, top, context.paint) };
  });
}

module.exports = { addTo };
