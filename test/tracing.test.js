'use strict';
// The runs that trace a leak's line leave the program as it was, whatever else goes on in it.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { inChild, node, resultOf, scratch } = require('./support/process.js');
const { projectOf } = require('./support/project.js');

const OPTIONS = { expiryMs: 20, maxRuns: 100_000, maxMs: 120_000 };
// Its holder is a plain object, which takes a breakpoint.
const DICTIONARY = `const { format } = require('shopkit');
module.exports = (i) => {
  format('day');
  format('day-'.repeat(50) + i);
};`;
const BRANCH = 'module.exports = function branch(x) { if (x) { return 1; } else { return 2; } };';

async function inProject(files, env) {
  const folder = projectOf('reports');
  fs.renameSync(path.join(folder, 'shopkit'), path.join(folder, 'node_modules/shopkit'));
  for (const [name, text] of Object.entries({ 'run.js': DICTIONARY, ...files }))
    fs.writeFileSync(path.join(folder, name), text);
  return resultOf(await node([path.join(folder, 'main.js')], { env }));
}

const hunting = (run, result = 'leaks[0].callSite') =>
  `require('heapline').findLeaks(${run}, ${JSON.stringify(OPTIONS)}).then(async ({ leaks }) => {
    console.log('RESULT', JSON.stringify(${result}));
    process.exit();
  });`;
const assertExact = ({ file, line, exact }) =>
  assert.deepEqual([path.basename(file), line, exact], ['run.js', 4, true]);

test('a watched holder works as ever, and keeps nothing of the trace', async () => {
  const result = await inChild(
    async ({ findLeaks }, options) => {
      const { isDeepStrictEqual } = require('node:util');
      const [pages, mirror] = [new Map(), []];
      const keep = (all, page) => all.set(page.i, page);
      let [faults, watchedRuns] = [0, 0];
      const run = (i) => {
        const page = JSON.parse(`{ "i": ${i}, "text": "${'x'.repeat(300)}${i}" }`);
        faults += Number([pages].map((all) => keep(all, page))[0] !== pages);
        watchedRuns += Number(Object.hasOwn(pages, 'set'));
        faults += Number(!isDeepStrictEqual(Object.keys(pages), mirror));
      };
      const { runs } = await findLeaks(run, options);
      return { faults, watchedRuns, runs, size: pages.size, keys: Reflect.ownKeys(pages) };
    },
    { args: [OPTIONS] },
  );
  assert.ok(result.watchedRuns > 0);
  assert.deepEqual([result.faults, result.keys, result.size], [0, [], result.runs]);
  assert.ok(result.runs <= OPTIONS.maxRuns);
});

test('a run that fails during the trace does not cost the verdict', async () => {
  const result = await inChild(
    async ({ findLeaks }, options) => {
      const pages = [];
      const add = (all, page) => all.push(page);
      let hasThrown = false;
      const run = (i) => {
        hasThrown ||= Object.hasOwn(pages, 'push');
        if (hasThrown) throw new Error('It is being watched.');
        [pages].forEach((all) => add(all, new Array(50).fill(i)));
      };
      const { verdict } = await findLeaks(run, options);
      return { verdict, hasThrown, isWatched: Object.hasOwn(pages, 'push') };
    },
    { args: [OPTIONS] },
  );
  assert.deepEqual(result, { verdict: 'leak', hasThrown: true, isWatched: false });
});

test('nothing pauses, with a debugger statement and a session that would wait for a resume', async () => {
  const [callSite, globals] = await inProject({
    'main.js': `const { Worker } = require('node:worker_threads');
      const run = require('./run.js');
      const attach = "new (require('node:inspector').Session)().connectToMainThread(); require('node:worker_threads').parentPort.postMessage(1); setInterval(() => {}, 1e6)";
      new Worker(attach, { eval: true }).once('message', () => {
        ${hunting('(i) => { debugger; run(i); }', '[leaks[0].callSite, Object.getOwnPropertyNames(globalThis)]')}
      });`,
  });
  assertExact(callSite);
  assert.ok(!globals.some((name) => /heapline/i.test(name)));
});

test('coverage keeps its counts, at the price of the exact line', async () => {
  const coverage = scratch();
  const files = {
    'branch.js': BRANCH,
    'main.js': `require('./branch.js')(true); ${hunting("require('./run.js')")}`,
  };
  assert.equal((await inProject(files, { NODE_V8_COVERAGE: coverage })).exact, false);
  const { result } = JSON.parse(fs.readFileSync(path.join(coverage, fs.readdirSync(coverage)[0])));
  const { ranges } = result.find(({ url }) => url.endsWith('branch.js')).functions.at(-1);
  assert.deepEqual(
    ranges.map(({ count }) => count),
    [1, 0],
  );
});

test('so does coverage that the program takes through its own session', async () => {
  const counts = await inProject({
    'main.js': `const session = new (require('node:inspector/promises').Session)();
      session.connect();
      session.post('Profiler.enable');
      session.post('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
      require('./branch.js')(true);
      const counts = async () => (await session.post('Profiler.takePreciseCoverage')).result
        .find(({ url }) => url.endsWith('branch.js')).functions.at(-1).ranges.map(({ count }) => count);
      ${hunting("require('./run.js')", 'await counts()')}`,
    'branch.js': BRANCH,
  });
  assert.deepEqual(counts, [1, 0]);
});

test('the line is found in another context, as under Jest', async () => {
  assertExact(
    await inProject({
      'main.js': `const vm = require('node:vm');
        const context = vm.createContext();
        const load = (name) => {
          const filename = require.resolve(name);
          const module = { exports: {} };
          const text = require('node:fs').readFileSync(filename, 'utf8');
          const wrapped = vm.runInContext('(function (module, exports, require) {' + text + '\\n})', context, { filename });
          wrapped(module, module.exports, (other) => (other.startsWith('node:') ? require(other) : load(other)));
          return module.exports;
        };
        ${hunting("load('./run.js')")}`,
    }),
  );
});

test('the line is found in a Worker', async () => {
  assertExact(
    await inProject({
      'worker.js': `const { parentPort } = require('node:worker_threads');
        const run = require('./run.js');
        parentPort.on('message', (i) => parentPort.postMessage(run(i)));`,
      'main.js': `const worker = new (require('node:worker_threads').Worker)(__dirname + '/worker.js');
        ${hunting("(i) => new Promise((resolve) => worker.once('message', resolve).postMessage(i))")}`,
    }),
  );
});

test("code that a dev server evaluates is its file's, and not that server's", async () => {
  const leak = await inProject(
    {
      'node_modules/shopkit/dev.js': `const fs = require('node:fs');
      const AsyncFunction = (async () => {}).constructor;
      exports.load = (file) =>
        AsyncFunction('context', fs.readFileSync(file) + '\\n//# sourceURL=' + file)(new Array(200).fill(0));`,
      'page.js': "await 0; process.setMaxListeners(0).on('reload', () => context);",
      'main.js': hunting(
        `() => require('shopkit/dev.js').load(__dirname + '/page.js')`,
        'leaks[0]',
      ),
    },
    { HEAPLINE_ENGINE: 'walker' },
  );
  const { file, line, exact } = leak.callSite;
  assert.deepEqual([path.basename(file), line, exact], ['page.js', 0, false]);
  assert.doesNotMatch(`${leak.package?.name} ${leak.advice}`, /shopkit/);
});
