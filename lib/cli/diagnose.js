'use strict';
const { mapFolders } = require('../source/sources.js');
const { spellHolder } = require('../text/holder-text.js');
const { reportText } = require('../text/leak-text.js');
const { counted, duration, rate } = require('../text/units.js');
const { attachAll, withAttachFlags } = require('./attach.js');
const { act, parse, withSourceMaps } = require('./command.js');
const {
  checkOutputs,
  verdictOutcome,
  withIgnore,
  withNative,
  withSnapshot,
} = require('./verdict-output.js');

/**
 * @param {import('../diagnose/diagnose.js').Progress} progress
 * @param {number} forMs
 */
function progressText({ elapsedMs, looks, isLooking, growing }, forMs) {
  const time = `${Math.round(elapsedMs / 1000)} s of at most ${duration(forMs)}`;
  const finding =
    growing &&
    `${spellHolder(growing.row.holder)} has been growing by ${rate(growing.rate, 'hourly')}`;
  const doing = isLooking ? `taking census ${looks + 1}` : `${counted(looks, 'look')} at the heap`;
  return [time, doing, finding].filter(Boolean).join(', ');
}

/** @type {Parameters<typeof act>[1]} */
async function perform([pid], flags, context) {
  const { for: forMs, children, timeout, strings = false, ignore = [] } = flags;
  const sourceMaps = mapFolders(context.sourceMaps);
  checkOutputs(flags);
  const { processes, failures } = await attachAll(
    pid,
    { children, timeout, renews: true, needsFolder: Boolean(flags.snapshot) },
    context,
  );
  const pids = processes.map((one) => one.pid);
  console.error(
    `heapline: observing process${pids.length > 1 ? 'es' : ''} ${pids.join(', ')} for up to ${duration(forMs)}.`,
  );
  let report = await require('../diagnose/diagnose.js').diagnose(processes, {
    forMs,
    timeoutMs: timeout,
    strings,
    native: Boolean(flags.native),
    ignore,
    sourceMaps,
    unreached: failures,
    signal: context.signal,
    onProgress: (progress) => context.show(progressText(progress, forMs)),
  });
  if (flags.snapshot) {
    context.show('taking a snapshot');
    const order = { file: flags.snapshot, pid: pids[0], strings, signal: context.signal };
    report = await require('../diagnose/keep-snapshot.js').withSnapshotKept(report, order);
  }
  return verdictOutcome(report, flags, () => reportText(report, context.paint));
}

/** @param {import('commander').Command} program */
function addTo(program) {
  const command = program
    .command('diagnose')
    .description(
      'observe a running Node process under its own traffic, and report whether it leaks',
    )
    .argument('<pid>', 'the process, or a launcher such as `npm start`', parse.count)
    .option('--for <time>', 'the longest to observe it: as in 90s or 10m', parse.duration, 120_000)
    .option('--html <file>', 'also write the report as a page')
    .option('--strings', "show the program's data: dictionaries' keys");
  act(withSourceMaps(withAttachFlags(withSnapshot(withNative(withIgnore(command))))), perform);
}

module.exports = { addTo };
