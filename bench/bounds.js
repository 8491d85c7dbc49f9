'use strict';
// Sweeps the sizes and lifetimes of bounded stores, sound and broken, with default options.
//   node bench/bounds.js [part of a name]     SIZES, LIFETIMES and RUN_MS are lists with commas
const groups = require('../test/fixtures/cases/bounds.js');
const { node, resultOf } = require('../test/support/process.js');

/** @type {(name: string, otherwise: string) => string[]} */
const listed = (name, otherwise) => (process.env[name] ?? otherwise).split(',');

/** @param {string[]} args */
async function huntOne(args) {
  const script = require.resolve('../test/fixtures/cases/bounds.js');
  /** @type {import('../lib/types').LeakReport} */
  const { verdict, elapsedMs, runs, excused } = resultOf(await node([script, ...args]));
  const bound = excused.map(({ because }) => because).find((because) => 'isTested' in because);
  const isRight = verdict === (args[0].startsWith('by') ? 'clean' : 'leak');
  // A fault beyond a bound that the hunt says it did not reach is not there to be seen.
  const outcome = isRight
    ? 'right'
    : args[0].startsWith('broken') && bound?.isTested === false
      ? 'out of reach'
      : 'WRONG';
  const how = bound ? `${bound.code}, ${bound.isTested ? 'tested' : 'read'}` : '';
  console.log(
    [outcome, ...args.slice(1), verdict, `${(elapsedMs / 1000).toFixed(1)} s`, runs, how].join(
      '\t',
    ),
  );
  return outcome;
}

async function main() {
  const jobs = Object.entries(groups).flatMap(([group, shapes]) =>
    Object.keys(shapes)
      .filter((name) => `${group} ${name}`.includes(process.argv[2] ?? ''))
      .flatMap((name) =>
        (group.endsWith('Count')
          ? listed('SIZES', '5000,20000,100000')
          : listed('LIFETIMES', '3000,15000,60000')
        ).flatMap((bound) => listed('RUN_MS', '0,1').map((runMs) => [group, name, bound, runMs])),
      ),
  );
  /** @type {Record<string, number>} */
  const totals = {};
  const lane = async () => {
    for (let job; (job = jobs.shift());) {
      const outcome = await huntOne(job);
      totals[outcome] = (totals[outcome] ?? 0) + 1;
    }
  };
  await Promise.all([lane(), lane(), lane()]);
  console.log(totals);
  process.exitCode = totals.WRONG ? 1 : 0;
}

void main();
