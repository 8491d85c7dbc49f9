'use strict';
const { Option } = require('commander');
const { request, requestAll } = require('../attach/capture-requests.js');
const { codedError } = require('../errors.js');
const { printable } = require('../text/printable.js');
const { attachAll, withAttachFlags } = require('./attach.js');
const { EXIT, act, parse, reportFailure } = require('./command.js');

/** @param {import('commander').Command} program */
function addTo(program) {
  const command = program
    .command('capture')
    .description('ask a running process for a file, and print its path')
    .argument('<pid>', "the process; a cluster's primary brings its workers", parse.count)
    .addOption(
      new Option('--kind <kind>', 'what to capture')
        .choices(['snapshot', 'profile', 'timeline'])
        .default('snapshot'),
    )
    .option(
      '--duration <time>',
      'how long to record a profile or a timeline: milliseconds, or as in 90s',
      parse.duration,
      30_000,
    )
    .option('--strings', "keep the program's data in the file")
    .option('--attach', 'first arm it, if it was started without heapline');
  act(
    withAttachFlags(command),
    async ([pid], { kind, duration, attach, strings, ...flags }, context) => {
      const attached = attach ? await attachAll(pid, flags, context) : undefined;
      const pids = attached?.processes.map((one) => one.pid) ?? [pid];
      context.show(`waiting for the ${kind} of process ${pids.join(', ')}`);
      const line = `${kind} ${Math.min(Math.round(duration), 2 ** 31)}${strings ? ' strings' : ''}`;
      const how = { signal: context.signal, folder: '.' };
      const results = await requestAll(pids, line, (one) => request(one, line, how));
      const errors = results
        .filter((result) => result.code)
        .map((result) =>
          codedError(
            result.code,
            `Process ${result.pid}, thread ${result.threadId}: ${result.message}`,
          ),
        );
      const files = results
        .filter((result) => result.file)
        .map(({ pid, threadId, file, engine, engineReason }) => ({
          pid,
          threadId,
          file,
          ...(engine && { engine }),
          ...(engineReason && { engineReason }),
        }));
      if (files.length === 0) throw errors[0];
      errors.forEach(reportFailure);
      for (const reason of new Set(files.flatMap((file) => file.engineReason ?? [])))
        console.error(`heapline: used V8's generator, because ${printable(reason)}.`);
      const deleted = results.flatMap((result) => result.deleted ?? []);
      for (const file of deleted)
        console.error(
          `heapline: deleted ${printable(file)}, to keep within the limits of its folder.`,
        );
      return {
        data: { kind, file: files.at(-1)?.file, files, deleted },
        status: errors.length > 0 || attached?.failures ? EXIT.failed : EXIT.fine,
        text: () => files.map(({ file }) => printable(file)).join('\n'),
      };
    },
  );
}

module.exports = { addTo };
