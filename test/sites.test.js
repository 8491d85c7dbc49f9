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

describe('at least 80% of sites are exact, and none of those is wrong', { concurrency: 2 }, () => {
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
      assert.ok(marks.length >= 30);
      for (const kind of ['site', 'store']) {
        const missed = marks.filter(([, mark]) => mark[kind] !== 'right').map(([one]) => one);
        t.diagnostic(`${kind}: ${marks.length - missed.length} of ${marks.length}; not ${missed}`);
        assert.ok(missed.length <= 0.2 * marks.length, `${missed}`);
      }
      const inlined = marks.filter(([one, { site }]) => one.startsWith('hot') && site === 'right');
      assert.ok(inlined.length >= 3);
    });
  }
});
