'use strict';
const path = require('node:path');
const { attachTo, notesOnMissed, processesBehind } = require('../attach/attach.js');
const { isBeside } = require('../attach/delivery.js');
const { isCoded } = require('../errors.js');
const { clip, printable } = require('../text/printable.js');
const { EXIT, act, parse, reportFailure } = require('./command.js');

/** @typedef {import('../attach/attach.js').Attached} Attached */

const COMMAND_WIDTH = 60;

/** @param {import('commander').Command} command */
const withAttachFlags = (command) =>
  command
    .option('--no-children', 'attach to this process, even if it only seems to start others')
    .option('--timeout <time>', 'how long to wait for a blocked process', parse.duration, 10_000);

/** @param {Attached} attached */
const notesOn = ({ pid, missed, notes }) => [...notesOnMissed(pid, missed), ...notes];

/**
 * Arms the processes behind an id. If only some fail, that is reported and the rest go on.
 * @param {number} pid
 * @param {{ children: boolean, timeout: number, renews?: boolean, needsFolder?: boolean, settings?: import('../attach/attach.js').Settings }} options
 *   Unless it `renews`, a process that was attached to before is left as it is.
 * @param {import('./command.js').Context} context
 * @returns {Promise<{ processes: Attached[], failures: number }>}
 */
async function attachAll(
  pid,
  { children, timeout, renews = false, needsFolder = true, settings = {} },
  { signal, show },
) {
  const [processes, errors] = /** @type {[Attached[], Error[]]} */ ([[], []]);
  // One by one, since they all open the same port.
  for (const one of processesBehind(pid, children)) {
    show(`attaching to process ${one}`);
    const how = { settings, isRenewal: renews, needsFolder, timeoutMs: timeout, signal };
    try {
      processes.push(await attachTo(one, how));
    } catch (error) {
      if (!isCoded(error) || signal.aborted) throw error;
      errors.push(error);
    }
  }
  show('');
  const last = processes.length === 0 ? errors.pop() : undefined;
  errors.forEach(reportFailure);
  if (last) throw last;
  for (const note of processes.flatMap(notesOn)) console.error(`Note: ${printable(note)}`);
  return { processes, failures: errors.length };
}

/** @param {Attached} attached */
function describe({ pid, command, threadIds, dir }) {
  const workers = threadIds.length - 1;
  const subject = `Process ${pid} (${clip(command, COMMAND_WIDTH)})`;
  const withWorkers = workers > 0 ? `, with ${workers} Worker${workers > 1 ? 's' : ''}` : '';
  if (!dir) return printable(`${subject} is armed already${withWorkers}.`);
  const files = isBeside(pid)
    ? 'A capture from here brings its files to the current folder'
    : `Its files will go to ${dir}`;
  return printable(`${subject} is armed${withWorkers}. ${files}.`);
}

/** @param {import('commander').Command} program */
function addTo(program) {
  const command = program
    .command('attach')
    .description('arm a running Node process that was started without heapline')
    .argument('<pid>', 'the process, or a launcher such as `npm start`', parse.count)
    .option('--dir <folder>', "where its files go (default: the process's working directory)")
    .option('--gzip', 'compress its files')
    .option('--strings', "keep the program's data in its files")
    .option('--redact', 'give no file with that data, even to `capture --strings`')
    .option('--on-oom', 'write a snapshot if it reaches its heap limit');
  act(withAttachFlags(command), async ([pid], { children, timeout, dir, ...flags }, context) => {
    const settings = { ...flags, ...(dir && { dir: path.resolve(dir) }) };
    const { processes, failures } = await attachAll(
      pid,
      { children, timeout, settings, renews: true },
      context,
    );
    const next = processes.length === 1 ? processes[0].pid : `--attach ${pid}`;
    return {
      data: { processes },
      status: failures > 0 ? EXIT.failed : EXIT.fine,
      text: () =>
        [...processes.map(describe), `For a snapshot, run: heapline capture ${next}`].join('\n'),
    };
  });
}

module.exports = { addTo, attachAll, withAttachFlags };
