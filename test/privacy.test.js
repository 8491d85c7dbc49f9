'use strict';
// Plants secrets in every place, and searches every output for them.
const assert = require('node:assert/strict');
const { randomBytes, randomInt } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');
const { describe, test } = require('node:test');
const { formatReport, writeReport } = require('heapline');
const { labelsFor, urlWithoutData } = require('../lib/privacy/urls.js');
const { startGroup, until } = require('./support/attach.js');
const { freePort } = require('./support/port.js');
const { hasWalker, node, root, scratch } = require('./support/process.js');

// Letters alone, so that it looks like any name.
const SECRET = [...randomBytes(12)].map((byte) => String.fromCharCode(97 + (byte % 26))).join('');
const NUMBER = String(randomInt(2e9, 4e9));
const CLI = path.join(root, 'lib/cli/heapline.js');
const PRELUDE = `const heapline = require(${JSON.stringify(root)});
  const app = require(${JSON.stringify(path.join(__dirname, 'fixtures/secrets.js'))});`;
const REGISTER = ['-r', path.join(root, 'lib/register.js')];

// A folder for one case. `outputs()` is all that has been printed, and all files that are in it.
function stage(t) {
  const cwd = scratch();
  const env = { SECRET, NUMBER };
  let printed = '';
  const run = async (args, more) => {
    const { stdout, stderr } = await node(args, { cwd, env: { ...env, ...more } });
    printed += stdout + stderr;
    return stdout;
  };
  const files = () => fs.readdirSync(cwd).filter((name) => !name.startsWith('.'));
  return {
    cwd,
    files,
    cli: (...args) => run([CLI, ...args.map(String)]),
    program: (code, more) => run(['-e', PRELUDE + code], more),
    async server(flags, more) {
      const code = `${PRELUDE} app.serve(${more?.HEAPLINE_ON_OOM ? '' : 8}); setTimeout(console.log, 200, 'up');`;
      const server = startGroup(t, [process.execPath, ...flags, '-e', code, SECRET], {
        cwd,
        env: { ...env, ...more },
      });
      await server.waitFor(/up/);
      return server;
    },
    outputs: () => [
      printed,
      ...files().map((name) => fs.readFileSync(path.join(cwd, name), 'latin1')),
    ],
  };
}

const flag = (strings) => (strings ? ['--strings'] : []);
const variable = (strings) => (strings ? { HEAPLINE_STRINGS: '1' } : {});
const FULL_SNAPSHOTS = `(async () => {
  for (let file = 1; file <= 4; file++) {
    for (let i = 0; i < 1500; i++) app.visit(i);
    require('node:v8').writeHeapSnapshot('.' + file);
  }
})()`;

const hunt = (engine) => (at, strings) =>
  at.program(
    `heapline.assertNoLeak(app.visit, { strings: ${strings}, expiryMs: 0, ${engine === 'v8' ? "file: 'evidence'" : ''} }).catch((error) => {
      console.log(error.message, JSON.stringify(error.report));
      return heapline.writeReport(error.report, 'page', { strings: ${strings} });
    });`,
    { HEAPLINE_ENGINE: engine },
  );

const triggered = (settings, trigger) => async (at, strings) => {
  const limit = settings.HEAPLINE_ON_OOM ? ['--max-old-space-size=48'] : [];
  const server = await at.server([...REGISTER, ...limit], {
    ...settings,
    ...variable(strings),
  });
  await trigger?.(server);
  await until(() => at.files().length > 0);
};

// Each makes some outputs, with or without `strings`.
const PORTABLE = {
  'an assertion, its report, its page and its timeline': hunt('v8'),
  'an assertion on instances': (at, strings) =>
    at.program(`class Order {}
      const keep = () => void (byUser[process.env.SECRET] ??= { destroy: [] }).destroy.push(new Order());
      heapline.assertRetainsAtMost(keep, { instancesOf: Order, count: 0 }, { strings: ${strings} })
        .catch((error) => console.log(error.message));`),
  'the pages of a timeline and of its marks': (at, strings) =>
    at.program(`(async () => {
      const tracker = heapline.startTracking();
      for (let i = 0; i < 1000; i++) app.visit(i);
      tracker.mark('destroy ' + process.env.SECRET);
      const recording = await tracker.stop();
      await heapline.writeReport(recording, 'page', { strings: ${strings} });
      await heapline.writeReport(recording.timeline(), 'marks', { strings: ${strings} });
    })()`),
  async 'the pages of a snapshot, a diff and a series'(at, strings) {
    await at.program(FULL_SNAPSHOTS);
    const quietly = (...args) => node([CLI, ...args, ...flag(strings)], { cwd: at.cwd });
    await quietly('report', '.4', '-o', 'snapshot');
    await quietly('diff', '.1', '.4', '--html', 'diff');
    await quietly('diff', '.1', '.2', '.3', '.4', '--html', 'series');
    assert.equal(at.files().length, 3);
  },
  async 'a hunt on a server'(at, strings) {
    const port = await freePort();
    const server = `${PRELUDE} require('node:http').createServer((_, response) => response.end(app.visit(1))).listen(${port}, '127.0.0.1')`;
    const url = `http://admin:${SECRET}@127.0.0.1:${port}/?token=${SECRET}`;
    const flags = [
      '--url',
      url,
      '-H',
      `Cookie: ${SECRET}`,
      '--html',
      'page',
      '--expiry',
      '0',
      '--json',
    ];
    await at.cli('hunt', ...flags, ...flag(strings), '--', process.execPath, '-e', server, SECRET);
  },
};
const WITH_WALKER = {
  'a hunt by census': hunt('walker'),
  run: (at, strings) =>
    at.cli(
      'run',
      '--json',
      '--html',
      'page',
      ...flag(strings),
      '--',
      process.execPath,
      '--max-old-space-size=32',
      '-e',
      `${PRELUDE} app.serve()`,
      SECRET,
    ),
  async 'attach, diagnose and capture'(at, strings) {
    const { pid } = (await at.server(['--inspect-port=0'])).child;
    await at.cli('attach', pid, '--json');
    await at.cli('diagnose', pid, '--for', '5s', '--html', 'page', '--json', ...flag(strings));
    await at.cli('capture', pid, ...flag(strings));
    await at.cli('capture', pid, '--kind', 'timeline', '--duration', '100', ...flag(strings));
  },
  'the watcher': (at, strings) =>
    at.program(`app.serve(8);
      heapline.watch({ intervalMs: 100, snapshot: '.', strings: ${strings} }).on('leak', (leak) => {
        console.log(JSON.stringify(leak), heapline.formatWatchedLeak(leak));
        if (leak.holder) process.exit();
      });`),
  'a signal': triggered({}, ({ child }) => child.kill('SIGUSR2')),
  "a signal, with V8's generator": triggered({ HEAPLINE_ENGINE: 'v8' }, ({ child }) =>
    child.kill('SIGUSR2'),
  ),
  'a threshold': triggered({ HEAPLINE_RSS_THRESHOLD: '1MB' }),
  'the heap limit': triggered({ HEAPLINE_ON_OOM: '1' }),
};

describe("the program's data", { concurrency: 2, skip: process.platform === 'win32' }, () => {
  for (const [name, produce] of Object.entries({ ...PORTABLE, ...(hasWalker && WITH_WALKER) })) {
    test(`is not in ${name}, unless strings are asked for`, async (t) => {
      const [plain, asked] = [stage(t), stage(t)];
      await produce(plain, false);
      for (const text of plain.outputs()) {
        const at = Math.max(text.indexOf(SECRET), text.indexOf(NUMBER));
        assert.ok(at < 0, text.slice(Math.max(0, at - 80), at + 80));
      }
      assert.match(plain.outputs().join(), /destroy/, 'A key that is a word of the code is shown.');
      await produce(asked, true);
      assert.ok(asked.outputs().join().includes(SECRET));
    });
  }

  test('is refused by a process that was armed with redact', { skip: !hasWalker }, async (t) => {
    const at = stage(t);
    const { child } = await at.server(REGISTER, { HEAPLINE_REDACT: '1', HEAPLINE_STRINGS: '1' });
    await at.cli('capture', child.pid, '--strings');
    assert.deepEqual(at.files(), []);
    assert.match(at.outputs()[0], /armed with `redact`/);
  });
});

test("the page of a snapshot from another machine has the code's names, and no key", async () => {
  const cwd = scratch();
  fs.writeFileSync(
    path.join(cwd, 'app.js'),
    `class TenantRegistry { invoicesByTenant = { [process.env.SECRET]: { unpaidInvoices: [] } }; }
    const registry = (globalThis.registry = new TenantRegistry());
    const add = (i) => registry.invoicesByTenant[process.env.SECRET].unpaidInvoices.push(new Array(100).fill(i));
    for (let i = 0; i < 5000; i++) add(i);
    require('node:v8').writeHeapSnapshot('v8');
    require(${JSON.stringify(root)}).writeSnapshot({ file: 'ours' })
      .then(({ file }) => require(${JSON.stringify(root)}).writeSnapshot({ file: 'redacted', redact: true }))
      .then(() => add);`,
  );
  await node(['app.js'], { cwd, env: { SECRET } });
  fs.rmSync(path.join(cwd, 'app.js'));
  for (const file of ['v8', 'ours', 'redacted']) {
    await node([CLI, 'report', file, '-o', 'page'], { cwd });
    const page = fs.readFileSync(path.join(cwd, 'page'), 'utf8');
    assert.ok(page.includes('registry.invoicesByTenant[…].unpaidInvoices'), file);
    assert.ok(page.includes('TenantRegistry') && !page.includes(SECRET), file);
  }
});

test('a report of the first release opens whole, and keeps its keys out of the page', async () => {
  const stored = require('./fixtures/report-v1.json');
  const pageOf = async (options) =>
    fs.readFileSync(
      (await writeReport(stored, path.join(scratch(), 'page'), options)).file,
      'utf8',
    );
  const page = await pageOf();
  assert.doesNotMatch(page, /tok\d/);
  assert.match(page, /activityLog\.entries/);
  assert.match(page, /were too few to tell whether it levels off/);
  assert.match(await pageOf({ strings: true }), /carts\.tok\d+\.items/);
  assert.match(formatReport(stored.routes[0]), /sessions\.tok\d+\.items[^]*ignore list/);
});

test(
  'a census still names variables once their file is deleted',
  { skip: !hasWalker },
  async (t) => {
    const at = stage(t);
    const file = path.join(scratch(), 'release.js');
    const name = 'unsentInvoices';
    fs.writeFileSync(
      file,
      `const ${name} = []; module.exports = (i) => ${name}.push(new Array(50).fill(i));`,
    );
    const code = `const run = require(process.env.FILE);
    require('node:fs').rmSync(process.env.FILE);
    heapline.findLeaks(run, { expiryMs: 0 }).then(({ leaks }) => console.log(leaks[0].holder))`;
    assert.equal(await at.program(code, { FILE: file, HEAPLINE_ENGINE: 'walker' }), `${name}\n`);
  },
);

test('an error about a URL or a header does not repeat its secret', async (t) => {
  const { cli, outputs } = stage(t);
  const list = path.join(scratch(), 'routes');
  fs.writeFileSync(list, `POST http://admin:${SECRET}@localhost:2/a?token=${SECRET}`);
  for (const flags of [
    ['--url', `admin:${SECRET}@localhost/?token=${SECRET}`],
    ['--url', 'http://localhost:1', '-H', `Authorization Bearer ${SECRET}`],
    ['--url', 'http://localhost:1', '--urls', list],
  ])
    await cli('hunt', ...flags, '--', 'true');
  assert.match(outputs().join(), /Expected a URL[^]*Name: value[^]*is not on/);
  assert.ok(!outputs().join().includes(SECRET), outputs().join());
});

test('a URL loses its credentials and its query, and routes can still be told apart', () => {
  for (const [url, expected] of [
    ['http://h/a/{{i}}', 'http://h/a/{{i}}'],
    ['https://u:p@ss@h:1/a@b?c=d@e#f', 'https://h:1/a@b?…'],
    ['//u@h/#token', '//h/?…'],
    ['http://h/find?…#2', 'http://h/find?…#2'],
  ])
    assert.equal(urlWithoutData(url), expected);
  const urls = ['http://h/find?q=a', 'http://h/list?page=1', 'http://h/find?q=b'];
  assert.deepEqual(urls.map(labelsFor(urls)), [
    'http://h/find?…#1',
    'http://h/list?…',
    'http://h/find?…#3',
  ]);
});
