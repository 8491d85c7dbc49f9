'use strict';
const { binaryPath } = require('../native/binary-path.js');
const { printable } = require('../text/printable.js');
const { act } = require('./command.js');

/** @param {import('commander').Command} program */
function addTo(program) {
  const command = program
    .command('build')
    .description('compile the addon for this Node, if heapline has no binary for it');
  act(command, async () => {
    require('../../scripts/build.js').build();
    return { data: { file: binaryPath }, text: () => printable(binaryPath) };
  });
}

module.exports = { addTo };
