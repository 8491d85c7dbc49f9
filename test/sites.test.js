'use strict';
// The exact line, on the cases of fixtures/sites.
const assert = require('node:assert/strict');
const path = require('node:path');
const { describe, test } = require('node:test');
const { hasWalker, node, resultOf, root, scratch } = require('./support/process.js');

const folder = path.join(root, 'test/fixtures/sites');

function minified() {
  const outfile = path.join(scratch(), 'cases.min.js');
  const options = { bundle: true, minify: true, sourcemap: true, platform: 'node' };
  require('esbuild').buildSync({
    entryPoints: [path.join(folder, 'cases.js')],
    outfile,
    ...options,
  });
  return [outfile];
}

/** These are ambiguous on purpose, but for a call into another module that a minifier has inlined. */
const MAY_BE_MISSED = /^(unclear|decoyString|hotImported)/;

describe(
  'sites are exact unless the code leaves doubt, and none is wrong',
  { concurrency: 2 },
  () => {
    const variants = Object.entries({ 'as written': () => [], minified }).flatMap((variant) =>
      ['v8', ...(hasWalker ? ['walker'] : [])].map((engine) => [...variant, engine]),
    );
    for (const [name, build, engine] of variants) {
      test(`${name}, with the engine ${engine}`, async (t) => {
        const env = { HEAPLINE_ENGINE: engine };
        const marks = Object.entries(
          resultOf(await node([path.join(folder, 'score.js'), ...build()], { env })),
        );
        const wrong = marks.filter(([, { site, store }]) => /wrong/.test(site + store));
        assert.deepEqual(wrong, []);
        assert.deepEqual(
          marks.filter(([, { isFound }]) => !isFound),
          [],
        );
        for (const kind of ['site', 'store']) {
          const missed = marks.filter(([, mark]) => mark[kind] !== 'right').map(([one]) => one);
          t.diagnostic(
            `${kind}: ${marks.length - missed.length} of ${marks.length}; not ${missed}`,
          );
          const unexpected = missed.filter((one) => !MAY_BE_MISSED.test(one));
          // A census has only samples.
          assert.ok(unexpected.length <= (engine === 'v8' ? 0 : 3), `${unexpected}`);
        }
        const inlined = marks.filter(
          ([one, { site }]) => one.startsWith('hot') && site === 'right',
        );
        assert.ok(inlined.length >= 3);
      });
    }
  },
);
