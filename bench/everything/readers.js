'use strict';
// The rows for what reads a file. A command's time includes the start of Node, and DevTools' does not.
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { importEngine, loadInDevTools } = require('../../test/support/devtools-engine.js');
const { filesOf, scratchFile, timed } = require('./inputs.js');

const CLI = require.resolve('../../lib/cli/heapline.js');

function heaplineCommand(...args) {
  const { status, stderr } = spawnSync(process.execPath, [CLI, ...args.map(String)], {
    maxBuffer: 2 ** 28,
  });
  if (status === 2) throw new Error(String(stderr));
  return status;
}

const command = (argumentsFor) => (size) => {
  const args = argumentsFor(filesOf(size));
  return timed(() => heaplineCommand(...args));
};

async function compareInDevTools(files) {
  const [before, after] = [await loadInDevTools(files.before), await loadInDevTools(files.after)];
  return after.calculateSnapshotDiff('1', before.aggregatesForDiff(after.interfaceDefinitions()));
}

const devTools = {
  without: 'DevTools opens it',
  peer: (size) =>
    importEngine().then(() =>
      timed(async () => (await loadInDevTools(filesOf(size).after)).aggregatesWithFilter({})),
    ),
};

const ROWS = {
  '`open` and `classes`': {
    ours(size) {
      const { open } = require('heapline');
      return timed(async () => (await open(filesOf(size).after)).classes());
    },
    ...devTools,
  },
  '`summary`': { ours: command(({ after }) => ['summary', after]), ...devTools },
  '`inspect --keys`': {
    ours: command(({ after }) => ['inspect', after, 'globalThis.documents', '--keys']),
    ...devTools,
  },
  '`retainers`': { ours: command(({ after }) => ['retainers', after, '@3']), ...devTools },
  '`report`, `writeReport`': {
    ours: command(({ after }) => ['report', after, '-o', scratchFile('page')]),
    ...devTools,
  },
  '`diff`': {
    ours: command(({ before, after }) => ['diff', before, after]),
    without: 'DevTools compares them',
    peer: (size) => importEngine().then(() => timed(() => compareInDevTools(filesOf(size)))),
  },
  '`redact`': {
    ours: command(({ after }) => ['redact', after, scratchFile('copy')]),
    without: 'A script that replaces all strings',
    peer: (size) =>
      timed(() => {
        const snapshot = JSON.parse(fs.readFileSync(filesOf(size).after, 'utf8'));
        snapshot.strings = snapshot.strings.map((_, at) => `redacted ${at}`);
        fs.writeFileSync(scratchFile('copy'), JSON.stringify(snapshot));
      }),
  },
  '`export`, `exportFile`': {
    ours: command(({ profile }) => ['export', profile, '-o', scratchFile('pprof')]),
  },
  '`budget`, `compareProfiles`': {
    ours: command(({ profile }) => [
      'budget',
      profile,
      '--update',
      '--baseline',
      scratchFile('baseline'),
    ]),
  },
};

module.exports = { ROWS, compareInDevTools, heaplineCommand };
