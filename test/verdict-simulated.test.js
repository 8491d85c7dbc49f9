'use strict';
// The judge under each command's schedule, on thousands of seeded programs that are only arithmetic.
//   SEED=7000 PROGRAMS=10000 node --test test/verdict-simulated.test.js     tries others, and more
const assert = require('node:assert/strict');
const { describe, test } = require('node:test');
const { programOf } = require('./support/programs.js');
const { simulateHunt } = require('./support/simulated-hunt.js');
const looks = require('./support/simulated-looks.js');

const { SEED = 0, PROGRAMS = 600 } = process.env;
const SEEDS = Array.from({ length: Number(PROGRAMS) }, (_, at) => Number(SEED) + at);
const COMMANDS = {
  findLeaks: simulateHunt,
  diagnose: looks.simulateDiagnosis,
  run: looks.simulateJob,
  series: looks.simulateSeries,
  watch: looks.simulateWatch,
};

const outcomesOf = (command, change = (program) => program) =>
  SEEDS.map((seed) => {
    const program = change(programOf(seed, command));
    return { program, ...COMMANDS[command](program) };
  });

function assertRare(outcomes, mostShare, isCounted) {
  const seeds = outcomes.filter(isCounted).map(({ program }) => program.seed);
  assert.ok(
    seeds.length <= mostShare * outcomes.length,
    `${seeds.length} of ${outcomes.length}: seeds ${seeds.slice(0, 10)}`,
  );
}

for (const command of Object.keys(COMMANDS))
  describe(`under ${command}`, () => {
    let all;
    const outcomes = () => (all ??= outcomesOf(command));
    const leaking = () => outcomes().filter(({ program }) => program.leaks);

    test('no leak is called clean', () =>
      assertRare(leaking(), 0, ({ verdict }) => verdict === 'clean'));

    test('under 1% of the sound programs are called leaks', () =>
      assertRare(
        outcomes().filter(({ program }) => !program.leaks),
        0.01,
        ({ verdict }) => verdict === 'leak',
      ));

    test('under 3% are inconclusive', () =>
      assertRare(outcomes(), 0.03, ({ verdict }) => verdict === 'inconclusive'));

    test('a leak is the only finding, and 19 in 20 have their rate within a factor of 1.7', () => {
      const found = leaking().filter(({ verdict }) => verdict === 'leak');
      assertRare(found, 0, ({ leaks }) => leaks.map(({ row }) => row.key).join() !== 'subject');
      assertRare(
        found,
        0.05,
        ({ rate, trueRate }) => Math.abs(Math.log(rate / trueRate)) > Math.log(1.7),
      );
    });

    // The watcher makes no such statement, since it never says that a program is clean.
    if (command !== 'watch')
      test('a leak that is too small to see is smaller than the report says it could be', () => {
        const faint = outcomesOf(command, (program) =>
          ['done', 'timer', 'sweep', 'batch'].includes(program.removal) && program.lifetimeMs < 4000
            ? { ...program, missed: 1 / (20 + 7 * (program.seed % 300)) }
            : {
                ...program,
                removal: 'none',
                missed: 1,
                every: 1,
                words: 0,
                perSecond: program.perSecond / 2 ** (program.seed % 8),
              },
        );
        const clean = faint.filter(({ verdict }) => verdict === 'clean');
        assert.ok(clean.length > 10, `Only ${clean.length} were clean.`);
        assertRare(clean, 0.01, ({ trueRate, detectableRate }) => trueRate > detectableRate);
      });
  });

test('one reading that the compiler has raised hides no leak of a part, wherever it falls', () => {
  const { trendOfPart } = require('../lib/verdict/parts.js');
  const runs = [113, 148, 194, 254, 333, 436, 571, 748, 900, 1050];
  for (const raised of runs.slice(1, -1)) {
    const statusAt = (rate) => {
      const points = runs.map((at) => ({ at, bytes: 3e6 + rate * at + (at === raised ? 4e5 : 0) }));
      return trendOfPart({ points, minBytes: 65_536 }).status;
    };
    assert.deepEqual([statusAt(215), statusAt(0)], ['leak', 'bounded'], `at ${raised}`);
  }
});
