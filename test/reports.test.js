'use strict';
// Whether a hunt's report leads to the fix: the user's line, the holder's name and the advice, on the
// cases of fixtures/reports. Their comments mark the right lines.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { describe, test } = require('node:test');
const { formatReport } = require('heapline');
const { hasWalker, node, resultOf } = require('./support/process.js');
const { projectOf } = require('./support/project.js');
const { sweep } = require('./support/sweep.js');

const IN_SHOPKIT = { package: 'shopkit' };
const UNDO = /each subscribe\w*\(\) in your code: reuse or end what that call makes/;
// Unless a case says otherwise, its line is exact, and no package is named. A `right` one may or
// may not be exact.
const CASES = {
  subscription: { holder: 'cartStore → subscribers', advice: UNDO, ...IN_SHOPKIT },
  rare: { holder: 'rareStore → subscribers', advice: UNDO, ...IN_SHOPKIT },
  expiring: { holder: 'busyStore → subscribers', advice: UNDO, ...IN_SHOPKIT },
  rareAmongExpiring: { holder: 'mixedStore → subscribers', line: 'right', ...IN_SHOPKIT },
  rareAmongRecent: { holder: 'windowStore → subscribers', line: 'right', ...IN_SHOPKIT },
  awaited: { holder: 'lateStore → subscribers', advice: UNDO, ...IN_SHOPKIT },
  scheduled: { holder: 'idleStore → subscribers', line: 'likeliest', ...IN_SHOPKIT },
  queued: { holder: 'enqueue → finished', line: 'unknowable', ...IN_SHOPKIT },
  copied: { holder: 'news.handlers', advice: /each listen\(\) in your code/, ...IN_SHOPKIT },
  cached: { holder: 'formats', advice: /cache whose keys keep being new/, ...IN_SHOPKIT },
  keyed: { holder: 'sessions.data', advice: /each set\(\)/, ...IN_SHOPKIT },
  ownListener: { holder: 'settings._events.change', advice: /^A listener .* Remove it/ },
  librarysListener: { holder: 'config._events.reload', ...IN_SHOPKIT },
  timer: { holder: 'timerListMap[3600000] (from setInterval)', advice: /poll\(\)/, ...IN_SHOPKIT },
  handle: { holder: 'FSEvent (from fs.watch)', advice: /Close or destroy/ },
  librarysOwn: { holder: 'samples', line: 'none', advice: /None of your code/, ...IN_SHOPKIT },
  field: { holder: 'journal.entries', advice: /^A Map gains/ },
  twoHolders: { holder: 'pageStore → subscribers', also: 'reloads._events.change', ...IN_SHOPKIT },
  recursion: { holder: 'wake → Promise', line: 'likeliest', advice: /Write it as a loop/ },
  race: { holder: 'shutdown', line: 'likeliest', advice: /Promise\.race/ },
  registry: { holder: 'cleanups', advice: /FinalizationRegistry.*Register a WeakRef/ },
  sharedScope: { holder: 'callbacks', drags: 'sharedScope' },
  sessions: { holder: 'store.sessions', advice: /Destroy the session at logout/ },
  usedScope: { holder: 'measures', advice: /^A function is added.* Unsubscribe or remove it/ },
  asyncContext: { holder: 'timerListMap[7200000] (from setTimeout)', drags: 'asyncContext' },
  // Later majors keep no list of them.
  ...(parseInt(process.versions.node) < 24 && {
    asyncStorage: { holder: 'storageList', advice: /each init\(\).*once/, ...IN_SHOPKIT },
  }),
};

function installed() {
  const folder = projectOf('reports');
  fs.renameSync(path.join(folder, 'shopkit'), path.join(folder, 'node_modules/shopkit'));
  return { folder, main: path.join(folder, 'main.js'), version: '2.3.4' };
}

// One minified file has the library too, and nothing of that is on disk.
function deployed() {
  const { folder, main } = installed();
  const outfile = path.join(folder, 'dist/main.js');
  const options = { bundle: true, minify: true, sourcemap: true, platform: 'node' };
  require('esbuild').buildSync({
    entryPoints: [main],
    outfile,
    external: ['heapline'],
    ...options,
  });
  fs.rmSync(path.join(folder, 'node_modules/shopkit'), { recursive: true });
  return { folder, main: outfile, version: 'unknown' };
}

function check(name, report, { folder, version }) {
  const { line = 'exact', ...expected } = CASES[name];
  const file = path.join(folder, 'cases.js');
  const lines = fs.readFileSync(file, 'utf8').split('\n');
  const marked = (what) => lines.findIndex((text) => text.endsWith(`// ${name}: ${what}`)) + 1;
  const text = formatReport(report, { colour: false });
  assert.equal(report.leaks.length, 1, text);
  const [{ holder, callSite, declaredAt, advice, dragsAlong, ...leak }] = report.leaks;
  assert.equal(holder, expected.holder, text);
  if (line !== 'right')
    assert.equal(callSite?.exact, line === 'none' ? undefined : line === 'exact', text);
  if (line !== 'none' && line !== 'unknowable') {
    assert.deepEqual([callSite.file, callSite.line], [file, marked('leaks')], text);
    assert.match(text, new RegExp(`^1\\. .*\\n +Your line +\\S*cases\\.js:${callSite.line}:`, 'm'));
  }
  if (leak.site?.exact && line === 'right') assert.equal(leak.site.line, marked('leaks'), text);
  if (marked('declared'))
    assert.deepEqual([declaredAt?.file, declaredAt?.line], [file, marked('declared')], text);
  assert.deepEqual(leak.package, expected.package && { name: expected.package, version }, text);
  assert.equal(dragsAlong?.through, expected.drags, text);
  if (expected.advice) assert.match(advice, expected.advice);
  assert.ok(advice.split(/\. (?=[A-Za-z])/).length <= 2, advice);
  if (expected.also) assert.deepEqual(leak.alsoHeldBy, [expected.also]);
}

for (const [how, build, engine] of [
  ['with the library installed', installed, hasWalker ? 'walker' : 'v8'],
  ['in a deployed bundle', deployed, 'v8'],
]) {
  describe(`a report leads to the fix, ${how}`, { concurrency: 2 }, () => {
    const project = build();
    for (const name of sweep(Object.keys(CASES), build === deployed ? 1 : 0)) {
      test(name, async () => {
        const env = { HEAPLINE_ENGINE: engine };
        check(name, resultOf(await node([project.main, name], { env })), project);
      });
    }
  });
}

test('a leak is ignored by its whole name, and by the part that the addon gives it', async () => {
  const { main } = installed();
  for (const ignore of ['cartStore → subscribers', '^subscribers$']) {
    const report = resultOf(await node([main, 'subscription', ignore]));
    assert.equal(report.verdict, 'clean');
  }
});
