'use strict';
const { printable } = require('../text/printable.js');
const { act, parse } = require('./command.js');

/** @param {import('commander').Command} program */
function addTo(program) {
  const command = program
    .command('redact')
    .description('copy a file without its run-time text, so that it can be shared')
    .argument('<in>', 'a .heapsnapshot, .heaptimeline or .heapprofile')
    .argument('<out>', 'the copy; gzipped if it ends in .gz')
    .option(
      '--sources <folder>',
      "the program's code, whose names may stay; may be repeated",
      parse.list,
    );
  act(command, async ([input, output], { sources }, { job }) => {
    const data = await require('../capture/redaction.js').redact(input, output, {
      sources,
      ...job,
    });
    return { data, text: () => printable(data.file) };
  });
}

module.exports = { addTo };
