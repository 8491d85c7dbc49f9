'use strict';
const path = require('node:path');
const { codedError } = require('../errors.js');
const { printable } = require('../text/printable.js');
const { act, withSourceMaps } = require('./command.js');
const { openOrRead } = require('./inputs.js');

/** @param {import('commander').Command} program */
function addTo(program) {
  const command = program
    .command('report')
    .description('write one page that shows a file, or what changed between two')
    .argument('<file>', 'a .heapsnapshot, .heaptimeline or .heapprofile, or the JSON of a hunt')
    .argument('[after]', 'a later file of the same kind')
    .argument('[final]', 'a third snapshot, as for diff')
    .option('-o, --output <file>', 'the page', 'heapline-report.html')
    .option('--strings', "include strings' contents and dictionaries' keys");
  act(withSourceMaps(command), async (given, { output, strings }, context) => {
    const files = given.filter((file) => file !== undefined);
    if (files.some((file) => path.relative(file, output) === ''))
      throw codedError(
        'INVALID_OPTION',
        `The page would overwrite ${output}. Choose another path for --output.`,
      );
    /** @type {any[]} */
    const subjects = [];
    for (const file of files) subjects.push(await openOrRead(file, context));
    const subject = subjects.length > 1 ? subjects : subjects[0];
    const data = await require('../page/write-report.js').writeReport(subject, output, {
      strings,
      ...context.job,
    });
    return { data, text: () => printable(data.file) };
  });
}

module.exports = { addTo };
