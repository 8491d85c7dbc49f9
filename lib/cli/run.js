'use strict';
const { mapFolders } = require('../source/sources.js');
const { reportText } = require('../text/leak-text.js');
const { EXIT, act, withSourceMaps } = require('./command.js');
const { checkOutputs, verdictOutcome, withIgnore, withNative } = require('./verdict-output.js');

/** @type {Parameters<typeof act>[1]} */
async function perform([command], flags, context) {
  const { signal, divertSignals, isJson, show, paint } = context;
  const sourceMaps = mapFolders(context.sourceMaps);
  checkOutputs(flags);
  const report = await require('../run/run.js').run(command, {
    ignore: flags.ignore ?? [],
    native: Boolean(flags.native),
    strings: Boolean(flags.strings),
    sourceMaps,
    keepsStdout: isJson,
    signal,
    divertSignals,
    onProgress: (done, threads) => show(`reading thread ${done + 1} of ${threads}`),
  });
  // The command's own output stands right above.
  const outcome = await verdictOutcome(report, flags, () => `\n${reportText(report, paint)}`);
  const hasFailed = report.observed?.kind === 'command' && report.observed.exitCode !== 0;
  return hasFailed && outcome.status === EXIT.fine ? { ...outcome, status: EXIT.failed } : outcome;
}

/** @param {import('commander').Command} program */
function addTo(program) {
  const command = program
    .command('run')
    .description('run a script, a job, a build or a test suite to its end, and report what grew')
    .usage('[options] -- <command...>')
    .argument('<command...>', 'such as: node import.js data.csv')
    .option('--html <file>', 'also write the report as a page')
    .option(
      '--strings',
      "show the program's data: dictionaries' keys, and the command's arguments",
    );
  act(withSourceMaps(withNative(withIgnore(command))), perform);
}

module.exports = { addTo };
