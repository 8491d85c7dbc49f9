'use strict';
// One TypeScript program, through real compilers and bundlers.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const http = require('node:http');
const path = require('node:path');
const { before, describe, test } = require('node:test');
const { pathToFileURL } = require('node:url');
const { promisify } = require('node:util');
const esbuild = require('esbuild');
const { open } = require('heapline');
const { coded } = require('./support/assert.js');
const { cli, node, resultOf, scratch } = require('./support/process.js');
const { projectOf } = require('./support/project.js');

function withEsbuild(folder, name, options) {
  const outfile = path.join(folder, 'dist', name);
  const entryPoints = [path.join(folder, 'main.ts')];
  const usual = { bundle: true, minify: true, platform: 'node', external: ['heapline'] };
  esbuild.buildSync({ entryPoints, outfile, ...usual, sourcemap: true, ...options });
  return [outfile];
}

const tsx = ['--import', pathToFileURL(require.resolve('tsx')).href];
const BUILDS = {
  'esbuild, with a map beside the bundle': (folder) => withEsbuild(folder, 'app.cjs'),
  'esbuild, as an ES module with an inline map': (folder) =>
    withEsbuild(folder, 'an app.mjs', { format: 'esm', sourcemap: 'inline' }),
  'an index map'(folder) {
    const [file] = withEsbuild(folder, 'app.cjs');
    const map = JSON.parse(fs.readFileSync(`${file}.map`));
    const sections = [{ offset: { line: 2, column: 0 }, map }];
    fs.writeFileSync(`${file}.map`, JSON.stringify({ version: 3, sections }));
    fs.writeFileSync(file, `// Joined\n// files\n${fs.readFileSync(file)}`);
    return [file];
  },
  async 'Vite, in two chunks'(folder) {
    const output = { entryFileNames: '[name].mjs', chunkFileNames: '[name]-[hash].mjs' };
    const rollupOptions = { input: ['main.ts', 'orders.ts'], external: ['heapline'], output };
    const build = { ssr: true, minify: true, sourcemap: true, rollupOptions };
    await (await import('vite')).build({ root: folder, logLevel: 'error', build });
    return [path.join(folder, 'dist/main.mjs')];
  },
  async webpack(folder) {
    const loader = path.join(folder, 'loader.js');
    fs.writeFileSync(
      loader,
      `module.exports = function (text) {
        const { code, map } = require(${JSON.stringify(require.resolve('esbuild'))})
          .transformSync(text, { loader: 'ts', sourcemap: true, sourcefile: this.resourcePath });
        this.callback(null, code, JSON.parse(map));
      };`,
    );
    const stats = await promisify(require('webpack'))({
      mode: 'production',
      target: 'node',
      devtool: 'source-map',
      context: folder,
      entry: './main.ts',
      output: { path: path.join(folder, 'dist') },
      externals: { heapline: 'commonjs heapline' },
      resolve: { extensions: ['.ts'] },
      module: { rules: [{ test: /\.ts$/, loader }] },
    });
    assert.ok(!stats.hasErrors(), stats.toString());
    return [path.join(folder, 'dist/main.js')];
  },
  'tsx, as CommonJS': (folder) => [...tsx, path.join(folder, 'main.ts')],
  'tsx, as ES modules'(folder) {
    fs.writeFileSync(path.join(folder, 'package.json'), '{ "type": "module" }');
    return [...tsx, path.join(folder, 'main.ts')];
  },
};

const at = ({ functionName, file, line }) => `${functionName} ${path.basename(file)}:${line}`;
const REMEMBER = /^rememberOrder orders.ts:14$/m;

describe('a hunt has the original names and lines', { concurrency: 2 }, () => {
  for (const [name, build] of Object.entries(BUILDS)) {
    test(name, async () => {
      const folder = projectOf('shop-ts');
      const { leaks, notes } = resultOf(await node(await build(folder)));
      assert.deepEqual(
        leaks.map(({ holder, site, store }) => [
          holder,
          site.exact && at(site),
          store && at(store),
        ]),
        [
          ['pendingOrders', 'rememberOrder orders.ts:15', 'rememberOrder orders.ts:16'],
          ['auditTrail', 'auditRequest orders.ts:22', 'auditRequest orders.ts:23'],
        ],
      );
      const [{ path: steps, site, stack, kept }] = leaks;
      assert.equal(site.file, path.join(folder, 'orders.ts'));
      assert.match(site.excerpt.lines[2].slice(site.excerpt.markColumn - 1), /^new PendingOrder/);
      assert.match(at(stack[0]), REMEMBER);
      assert.ok(steps.some((step) => step.edge === 'pendingOrders'));
      assert.equal(steps.at(-1).name, 'PendingOrder');
      assert.ok(kept.some((row) => row.name === 'PendingOrder'));
      assert.deepEqual(notes, []);
    });
  }

  test('and a leak can be ignored by them', async () => {
    const script = withEsbuild(projectOf('shop-ts'), 'app.cjs');
    const { leaks, excused } = resultOf(await node(script, { env: { IGNORE: 'pendingOrders' } }));
    assert.deepEqual(
      [leaks.map((leak) => leak.holder), excused[0].holder],
      [['auditTrail'], 'pendingOrders'],
    );
  });
});

describe('files from a bundle', () => {
  let bundle, profile, timeline, snapshot, saved;
  const topOf = async (options) => {
    const opened = await open(profile, options);
    return { top: opened.top().map(at).join('\n'), notes: opened.notes };
  };
  const alter = (t, file, text) => {
    t.after(() => Object.entries(saved).forEach((entry) => fs.writeFileSync(...entry)));
    if (text === undefined) fs.rmSync(file);
    else fs.writeFileSync(file, text);
  };

  before(async () => {
    [bundle] = withEsbuild(projectOf('shop-ts'), 'app.cjs');
    [profile, timeline, snapshot] = resultOf(await node([bundle, scratch()])).files;
    saved = Object.fromEntries(
      [bundle, `${bundle}.map`].map((file) => [file, fs.readFileSync(file, 'utf8')]),
    );
  });

  test('are mapped when they are read, unless that is turned off', async () => {
    assert.match((await topOf()).top, REMEMBER);
    assert.doesNotMatch((await topOf({ sourceMaps: false })).top, /orders\.ts/);
    const recording = await open(timeline);
    const row = (await recording.allocations()).find((one) => REMEMBER.test(at(one)));
    const [item] = await recording.instances({ frame: row, limit: 1 });
    assert.match(recording.object(item.id).stack.map(at).join('\n'), REMEMBER);
    assert.match(
      (await cli('summary', snapshot)).stdout,
      /pendingOrders holds[^]*└ pendingOrders → Map/,
    );
  });

  test('find their maps in another folder, even without the bundle', async (t) => {
    const maps = scratch();
    fs.writeFileSync(path.join(maps, 'app.cjs.map'), saved[`${bundle}.map`]);
    alter(t, `${bundle}.map`);
    assert.match((await topOf({ sourceMaps: maps })).top, REMEMBER);
    fs.rmSync(bundle);
    assert.match(
      (await cli('summary', profile, '--source-maps', maps)).stdout,
      /rememberOrder .*orders\.ts:14/,
    );
    await assert.rejects(open(profile, { sourceMaps: `${maps}/none` }), coded('UNREADABLE'));
  });

  const otherBuild = () => {
    const folder = projectOf('shop-ts');
    const source = path.join(folder, 'orders.ts');
    fs.writeFileSync(source, `console.log('started', Date.now());\n${fs.readFileSync(source)}`);
    return withEsbuild(folder, 'app.cjs')[0];
  };
  for (const [problem, spoil] of [
    ['is missing', (t) => alter(t, `${bundle}.map`)],
    ['is broken', (t) => alter(t, `${bundle}.map`, '{"version":3,"mappi')],
    ['is broken', (t) => alter(t, `${bundle}.map`, '{"version":3,"mappings":[[null]]}')],
    ['is broken', (t) => alter(t, `${bundle}.map`, '{"sources":[],"mappings":"","names":[5]}')],
    [
      'is from another build',
      (t) => alter(t, `${bundle}.map`, fs.readFileSync(`${otherBuild()}.map`)),
    ],
    [
      'is from another build',
      (t) =>
        ['', '.map'].forEach((end) => alter(t, bundle + end, fs.readFileSync(otherBuild() + end))),
    ],
  ]) {
    test(`fall back with one note if the map ${problem}`, async (t) => {
      spoil(t);
      const { top, notes } = await topOf();
      assert.equal(top, (await topOf({ sourceMaps: false })).top);
      assert.equal(notes.length, 1);
      assert.ok(notes[0].includes(`${bundle} ${problem}`), notes[0]);
      assert.equal((await cli('summary', profile)).stderr, `Note: ${notes[0]}\n`);
    });
  }

  test('are mapped for the watcher in a Worker, if they are large', async (t) => {
    alter(t, bundle, `${saved[bundle]}// ${'padding '.repeat(5000)}\n`);
    const shown = (await open(profile)).top().findIndex((cost) => REMEMBER.test(at(cost)));
    const { functionName, file, line, column } = (await open(profile, { sourceMaps: false })).top()[
      shown
    ];
    const [alive, workers] = [setInterval(() => {}, 1000), []];
    t.after(() => clearInterval(alive));
    process.once('worker', (worker) => workers.push(worker));
    const { stack } = await require('../lib/watch/off-loop.js').mapStack(
      [{ functionName, file, line, column }],
      [],
    );
    assert.deepEqual([REMEMBER.test(at(stack[0])), workers.length], [true, 1]);
  });

  test('fetch no map', async (t) => {
    let requests = 0;
    const server = http.createServer((_, response) => response.end(String(requests++)));
    await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
    t.after(() => server.close());
    const url = `http://127.0.0.1:${server.address().port}/app.map`;
    alter(t, `${bundle}.map`);
    fs.writeFileSync(bundle, saved[bundle].replace('=app.cjs.map', `=${url}`));
    assert.match((await cli('summary', profile)).stderr, /none is fetched/);
    assert.equal(requests, 0);
  });

  test('can be exported with the original locations in them', async (t) => {
    const copies = ['a.heapprofile', 'a.heaptimeline'].map((name) => path.join(scratch(), name));
    await cli('export', profile, '-o', copies[0]);
    await cli('export', timeline, '-o', copies[1]);
    alter(t, `${bundle}.map`);
    assert.match((await open(copies[0])).top().map(at).join('\n'), REMEMBER);
    assert.match((await (await open(copies[1])).allocations()).map(at).join('\n'), REMEMBER);
  });
});

test('under tsx, mapLocations keeps what would be lost with the process', async () => {
  const main = path.join(projectOf('shop-ts'), 'main.ts');
  const [plain, mapped] = await Promise.all(
    [[], ['yes']].map(async (flag) => resultOf(await node([...tsx, main, scratch(), ...flag]))),
  );
  assert.match(plain.top.map(at).join('\n'), REMEMBER);
  assert.match((await open(plain.files[0])).notes.join(), /orders\.ts existed only.*mapLocations/);
  const profile = await open(mapped.files[0]);
  assert.deepEqual([profile.top(), profile.notes], [mapped.top, []]);
  assert.match((await (await open(mapped.files[1])).allocations()).map(at).join('\n'), REMEMBER);
});
