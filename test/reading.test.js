'use strict';
// Files as people have them.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { before, test } = require('node:test');
const { gzipSync } = require('node:zlib');
const fc = require('fast-check');
const { open } = require('heapline');
const { coded } = require('./support/assert.js');
const { inChild, isPosix, node, root, scratch, start } = require('./support/process.js');

const folder = scratch();
const texts = {};

function save(name, content) {
  fs.writeFileSync(path.join(folder, name), content);
  return path.join(folder, name);
}

async function describe(file) {
  const opened = await open(file);
  if (opened.kind === 'profile') return [opened.gc, opened.topDown()];
  return [opened.timeline(), await opened.classes(), await opened.stacks()];
}

before(async () => {
  const files = await inChild(
    async ({ startSampling, startTracking }, file) => {
      const [sampler, tracker] = [startSampling({ interval: 256 }), startTracking()];
      class Größe堆 {}
      globalThis.kept = Array.from({ length: 1000 }, () => new Größe堆());
      tracker.mark('\u{1F600}');
      return {
        profile: (await sampler.stop({ file })).file,
        timeline: (await tracker.stop({ file })).file,
      };
    },
    { args: [folder] },
  );
  for (const [kind, file] of Object.entries(files)) texts[kind] = fs.readFileSync(file, 'utf8');
});

const reversed = (object) => Object.fromEntries(Object.entries(object).reverse());
const utf16 = (text) => Buffer.from(`\ufeff${JSON.stringify(JSON.parse(text))}\r\n`, 'utf16le');
const FORMS = {
  'gzipped.txt': (text) => gzipSync(text),
  'ünï 堆 bom': (text) => `\ufeff${text}`,
  crlf: (text) => text.replaceAll('\n', '\r\n'),
  'utf-16': utf16,
  'utf-16 big-endian, gzipped': (text) => gzipSync(utf16(text).swap16(), { level: 1 }),
  pretty: (text) => JSON.stringify(JSON.parse(text), null, '\t'),
  reordered: (text) =>
    JSON.stringify(
      reversed(JSON.parse(text, (key, value) => (key === 'snapshot' ? reversed(value) : value))),
    ),
  'extra fields': (text) =>
    JSON.stringify({ note: { nodes: [-1.5e30, '"]}', null] }, ...JSON.parse(text), last: true }),
};

for (const kind of ['timeline', 'profile']) {
  test(`a ${kind} reads the same in every form`, async () => {
    const clean = await describe(save('clean', texts[kind]));
    assert.match(JSON.stringify(clean), kind === 'timeline' ? /\u{1F600}.*Größe堆/u : /child\.js/);
    for (const [name, convert] of Object.entries(FORMS))
      assert.deepEqual(await describe(save(name, convert(texts[kind]))), clean, name);
  });
}

test('each kind of damage gets its own error, exit status 2 and no stack trace', async () => {
  const text = texts.timeline;
  const cpuFolder = scratch();
  await node(['--cpu-prof', `--cpu-prof-dir=${cpuFolder}`, '--cpu-prof-name=cpu', '-e', '1']);
  for (const [file, code, message] of [
    [save('empty', ''), 'EMPTY_FILE', /lack of memory/],
    [
      save('cut', text.slice(0, 2_000_000)),
      'TRUNCATED',
      /ends after 1\.9 MB, with \d+ of its \d+ objects.*lack of memory/,
    ],
    [save('cut.gz', gzipSync(text).subarray(0, 200_000)), 'TRUNCATED', /ends after/],
    [save('zeroes', text.slice(0, 2_000_000) + '\0'.repeat(9000)), 'TRUNCATED', /ends after/],
    [save('bad.gz', gzipSync(text).fill(255, 10, 40)), 'CORRUPT', /gzip/],
    [path.join(cpuFolder, 'cpu'), 'WRONG_FORMAT', /CPU profile/],
    [path.join(root, 'package.json'), 'WRONG_FORMAT', /neither/],
    [
      save('index', text.replace(/("edges":\[\d+,\d+,)\d+/, '$1700000000')),
      'CORRUPT',
      /target is 700000000, out of range/,
    ],
    [
      save('count', text.replace(/"node_count":\d+/, '"node_count":2000000000')),
      'CORRUPT',
      /of its 2000000000 objects/,
    ],
    [
      save('huge', text.replace(/"edge_count":\d+/, '"edge_count":9000000000000')),
      'TOO_LARGE',
      /limits/,
    ],
    [save('deep', `{"x":${'['.repeat(200_000)}`), 'TOO_LARGE', /nests/],
    [save('kind', text.replace('"kind":"timeline"', '"kind":null')), 'CORRUPT', /"kind"/],
    [save('newer', text.replace('"version":1', '"version":99')), 'NEWER_FORMAT', /Upgrade/],
    [path.join(folder, 'missing'), 'UNREADABLE', /missing.*No such file/],
    [folder, 'UNREADABLE', /directory/],
  ]) {
    await assert.rejects(open(file), coded(code, message), file);
    const { status, stdout, stderr } = await node([
      path.join(root, 'lib/cli/heapline.js'),
      'summary',
      file,
    ]);
    assert.deepEqual([status, stdout, stderr.trim().split('\n').length], [2, '', 1], stderr);
  }
});

test('files in version 1 of our format open whole', async () => {
  const recording = await open(path.join(__dirname, 'fuzz/seed.heaptimeline.json'));
  assert.deepEqual(recording.timeline(), [
    {
      startMs: 0,
      endMs: 5,
      label: 'a',
      allocatedBytes: 176,
      liveBytes: 176,
      externalAllocatedBytes: 0,
      externalLiveBytes: 0,
    },
  ]);
  const { interval, includeCollected, gc, totalBytes } = await open(
    path.join(__dirname, 'fuzz/seed.heapprofile.json'),
  );
  assert.deepEqual(
    [interval, includeCollected, gc.minor.count, totalBytes],
    [32768, 'minor', 1, 64],
  );
});

test('a file cut at any point is reported as cut short', async () => {
  const cutAt = fc.tuple(
    fc.constantFrom('profile', 'timeline'),
    fc.double({ min: 0, max: 1, noNaN: true }),
    fc.integer({ min: 1, max: 1500 }),
  );
  const property = fc.asyncProperty(cutAt, ([kind, share, near]) => {
    const text = texts[kind].trimEnd();
    const length = Math.min(text.length - 1, Math.floor(share * text.length) + near);
    return assert.rejects(open(save('cut', text.slice(0, length))), coded('TRUNCATED'));
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test(
  "Node's own files open: --heap-prof, --heapsnapshot-signal and --heapsnapshot-near-heap-limit",
  { skip: !isPosix },
  async () => {
    const hoard =
      'globalThis.hoard = []; function fill(n) { while (hoard.length < n) hoard.push(new Array(10000).fill(0)) }';
    const only = (cwd) => open(path.join(cwd, fs.readdirSync(cwd)[0]));
    const [profiled, signalled, dying] = [scratch(), scratch(), scratch()];
    await node(['--heap-prof', '-e', `${hoard} fill(300)`], { cwd: profiled });
    assert.equal((await only(profiled)).top()[0].functionName, 'fill');

    const wait = "const t = setInterval(() => fs.readdirSync('.').length && clearInterval(t), 10)";
    await node(
      [
        '--heapsnapshot-signal=SIGUSR2',
        '-e',
        `${hoard} fill(300); process.kill(process.pid, 'SIGUSR2'); ${wait}`,
      ],
      { cwd: signalled },
    );
    const flags = [
      '--max-old-space-size=40',
      '--max-semi-space-size=1',
      '--heapsnapshot-near-heap-limit=1',
    ];
    await start(
      'sh',
      [
        '-c',
        'ulimit -c 0; exec "$@"',
        'sh',
        process.execPath,
        ...flags,
        '-e',
        `${hoard} fill(1e9)`,
      ],
      { cwd: dying },
    ).ended;
    for (const cwd of [signalled, dying])
      assert.equal((await (await only(cwd)).suspects())[0].holder, 'globalThis.hoard');
  },
);
