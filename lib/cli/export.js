'use strict';
const { Option } = require('commander');
const { printable } = require('../text/printable.js');
const { act, withSourceMaps } = require('./command.js');
const { openOrRead } = require('./inputs.js');

/** @param {import('commander').Command} program */
function addTo(program) {
  const command = program
    .command('export')
    .description('write a profile as pprof, or a DevTools file with source-mapped stacks')
    .argument(
      '<file>',
      'a .heapprofile or .heaptimeline, or the JSON of a report with native samples',
    )
    .requiredOption('-o, --output <file>', 'what to write')
    .addOption(
      new Option(
        '--format <format>',
        'default: devtools if the output is named .heap…, else pprof',
      ).choices(['pprof', 'devtools']),
    );
  act(withSourceMaps(command), async ([file], { output, format }, context) => {
    const opened = await openOrRead(file, context);
    const data = await require('../results/export.js').exportFile(opened, output, {
      format,
      ...context.job,
    });
    return { data, text: () => printable(data.file) };
  });
}

module.exports = { addTo };
