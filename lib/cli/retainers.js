'use strict';
const { formatObject } = require('../text/heap-text.js');
const { act, parse, withSourceMaps } = require('./command.js');
const { openHeap } = require('./inputs.js');

/** @param {import('commander').Command} program */
function addTo(program) {
  const command = program
    .command('retainers')
    .description('why an object is alive: its path, retainers, dominators, children and stack')
    .argument('<file>', 'a .heapsnapshot or .heaptimeline')
    .argument('<@id>', 'the object, as DevTools or `summary --objects` shows it', parse.id)
    .option('--top <count>', 'how many rows to show in each list', parse.count, 10);
  act(withSourceMaps(command), async ([file, id], { top }, context) => {
    const heap = await openHeap(file, context);
    const options = { limit: top, ...context.job };
    const data = {
      object: heap.object(id),
      path: await heap.pathTo(id, context.job),
      retainers: await heap.retainers(id, options),
      dominators: await heap.dominators(id, options),
      children: await heap.children(id, options),
    };
    return { data, text: () => formatObject(data, context.paint) };
  });
}

module.exports = { addTo };
