'use strict';
const { mapFolders } = require('../source/sources.js');
const { reportText } = require('../text/leak-text.js');
const { act, withSourceMaps } = require('./command.js');
const {
  checkPageWritable,
  verdictOutcome,
  withIgnore,
  withNative,
} = require('./verdict-output.js');

/** @type {Parameters<typeof act>[1]} */
async function perform([command], flags, context) {
  const { signal, divertSignals, isJson, show, paint } = context;
  const sourceMaps = mapFolders(context.sourceMaps);
  checkPageWritable(flags);
  const report = await require('../run/run.js').run(command, {
    ignore: flags.ignore ?? [],
    native: Boolean(flags.native),
    sourceMaps,
    keepsStdout: isJson,
    signal,
    divertSignals,
    onProgress: (done, threads) => show(`reading thread ${done + 1} of ${threads}`),
  });
  // The command's own output stands right above.
  return verdictOutcome(report, flags, () => `\n${reportText(report, paint)}`);
}

/** @param {import('commander').Command} program */
function addTo(program) {
  const command = program
    .command('run')
    .description('run a script, a job, a build or a test suite to its end, and report what grew')
    .usage('[options] -- <command...>')
    .argument('<command...>', 'such as: node import.js data.csv')
    .option('--html <file>', 'also write the report as a page')
    .option('--strings', "include dictionaries' keys in the page");
  act(withSourceMaps(withNative(withIgnore(command))), perform);
}

module.exports = { addTo };
