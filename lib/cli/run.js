'use strict';
const { mapFolders } = require('../source/sources.js');
const { reportText } = require('../text/leak-text.js');
const { EXIT, act, parse, withSourceMaps } = require('./command.js');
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
    dir: flags.dir,
    maxPeakBytes: flags.maxPeak,
    signal,
    divertSignals,
    onProgress: (done, threads) => show(`reading thread ${done + 1} of ${threads}`),
  });
  // The command's own output stands right above.
  const outcome = await verdictOutcome(report, flags, () => `\n${reportText(report, paint)}`);
  const hasFailed = report.observed?.kind === 'command' && report.observed.exitCode !== 0;
  const { bytes = 0, limitBytes } = report.peak ?? {};
  // With a limit, growth below it is no failure.
  const isGated = limitBytes !== undefined && (bytes > limitBytes || report.verdict === 'leak');
  const status = isGated ? (bytes > limitBytes ? EXIT.found : EXIT.fine) : outcome.status;
  return { ...outcome, status: hasFailed && status === EXIT.fine ? EXIT.failed : status };
}

/** @param {import('commander').Command} program */
function addTo(program) {
  const command = program
    .command('run')
    .description('run a script, a job, a build or a test suite to its end, and report what grew')
    .usage('[options] -- <command...>')
    .argument('<command...>', 'such as: node import.js data.csv')
    .option('--max-peak <size>', 'exit with 1 if it ever holds more, as in 500MB', parse.bytes)
    .option('--dir <folder>', 'keep its record there, for `heapline summary` after a kill')
    .option('--html <file>', 'also write the report as a page')
    .option(
      '--strings',
      "show the program's data: dictionaries' keys, and the command's arguments",
    );
  act(withSourceMaps(withNative(withIgnore(command))), perform);
}

module.exports = { addTo };
