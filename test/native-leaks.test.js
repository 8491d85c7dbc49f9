'use strict';
// Leaks of native memory and of other resources, in hunts, under `run` and under `diagnose`.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { describe, test } = require('node:test');
const { gunzipSync } = require('node:zlib');
const { Profile } = require('pprof-format');
const { formatReport } = require('heapline');
const { leakyAddon } = require('./support/addon.js');
const { assertNear, printedReport } = require('./support/assert.js');
const { startGroup } = require('./support/attach.js');
const { launchBrowser } = require('./support/browser.js');
const { markedLine } = require('./support/marked-line.js');
const { FIXTURE, assertLeaks, huntWork, workCommand } = require('./support/native-work.js');
const { showPage } = require('./support/page.js');
const { cli, hasWalker, scratch } = require('./support/process.js');
const { reportOf, startRun } = require('./support/run-command.js');

const NATIVE = '(native code)';
const options = { skip: !hasWalker, concurrency: 2 };

function assertClean(report) {
  assert.equal(report.verdict, 'clean', formatReport(report));
  return report;
}

describe('a hunt on native memory', options, () => {
  for (const [title, name, ...leaks] of [
    [
      'tells two functions apart, beside a ring that turns over',
      'twoBesideRing',
      [NATIVE, 'object', 1500, /^fixture::loseObject/],
      [NATIVE, 'zeroes', 700, /^fixture::loseZeroes/],
    ],
    ['counts the used pages of mappings', 'mapping', [NATIVE, 'mapping', 16_384, /loseMapping/]],
    ['sees a vector that only doubles', 'doubling', [NATIVE, 'doubling', 700, /appendToLog/]],
    ["has the stack on libuv's pool", 'onPool', [NATIVE, undefined, 2000, /^fixture::loseBlock/]],
    ["charges an addon's objects to their holder", 'images', ['kept', 'images', 8000, /Image/]],
    [
      "charges ICU's objects to their holder",
      'formatters',
      ['kept', 'formatters', undefined, /icu/],
    ],
  ])
    test(title, async () => void assertLeaks(await huntWork(name), ...leaks));

  test('names the addon that pins Buffers, and the call, and does not advise closing them', async () => {
    const report = await huntWork('pinned');
    assertLeaks(report, [
      'Buffer (pinned by native-leaks-plain.node)',
      'pinned',
      undefined,
      /fixture::pin/,
    ]);
    assertNear(report.bytesPerRun, 3400, 600);
    assert.equal(report.leaks[0].kind, 'pinned');
    assert.doesNotMatch(report.leaks[0].advice, /close/i);
  });

  test("counts an addon's Buffers once", async () => {
    const report = await huntWork('buffers');
    assertLeaks(report, ['kept', 'buffers', 20_000, /makeBuffer/]);
    assertNear(report.bytesPerRun, 20_000, 3000);
  });

  test('does not charge a holder for what its plain objects cannot own', async () => {
    const { leaks, bytesPerRun } = await huntWork('besideHeap');
    assert.deepEqual(
      leaks.map((leak) => [leak.holder, Math.round(leak.nativeBytesPerRun / 700)]),
      [
        [NATIVE, 1],
        ['kept', 0],
      ],
    );
    assert.equal(bytesPerRun, leaks[0].bytesPerRun + leaks[1].bytesPerRun);
  });

  test("gives a stripped addon's module and offset, and can ignore its package", async () => {
    const addon = path.join(scratch(), 'node_modules/codec/codec.node');
    fs.cpSync(leakyAddon('hardened'), addon);
    const report = await huntWork('block', {}, { addon });
    assertLeaks(report, [NATIVE, 'block', 700]);
    const [{ nativeStack, package: owner, stack }] = report.leaks;
    const [{ symbol, module, offset }] = nativeStack;
    assert.deepEqual(
      [symbol, module, owner.name, stack[0].functionName],
      [`0x${offset.toString(16)}`, addon, 'codec', 'encode'],
    );
    assertClean(await huntWork('block', { ignore: ['codec'] }, { addon }));
  });

  test('names an addon whose own allocator it cannot see into', async () => {
    const { verdict, notes } = await huntWork('ownAllocator');
    assert.equal(verdict, 'inconclusive');
    assert.match(notes.join(), /native-leaks-plain\.node may have an allocator of its own/);
  });

  test('finds bounded memory clean, and has samples only if asked', async () => {
    assert.equal(assertClean(await huntWork('bounded')).nativeSamples, undefined);
    assert.ok(assertClean(await huntWork('bounded', { native: true })).nativeSamples);
  });

  test('tells memory that waits for a collection from fragmentation', async () => {
    const { reason, growth, uncollectedNativeBytes } = assertClean(await huntWork('garbage'));
    assert.ok(uncollectedNativeBytes > 16e6);
    assert.equal(growth.fragmentation, 0);
    assert.match(reason, /waiting for a garbage collection/);
  });

  test('names WebAssembly memory by its module, at the call that makes it grow', async () => {
    assertLeaks(await huntWork('wasm'), ['WebAssembly in native-work.js → Memory', 'wasm', 0]);
  });

  for (const name of ['libjemalloc.so.2', 'libmimalloc.so.2']) {
    const library = `/usr/lib/x86_64-linux-gnu/${name}`;
    test(`works under ${name}`, { skip: !fs.existsSync(library) }, async () => {
      const how = { env: { LD_PRELOAD: library } };
      assertLeaks(
        await huntWork('twoBesideRing', {}, how),
        [NATIVE, 'object', 1500, /^fixture::loseObject/],
        [NATIVE, 'zeroes', 700, /^fixture::loseZeroes/],
      );
      const clean = await huntWork('bounded', {}, how);
      assertClean(clean);
      // It claims no more than the samples could have shown.
      assert.ok(clean.because.nativeRate * clean.runs > 500_000, JSON.stringify(clean.because));
    });
  }

  test('has its samples in the flame graph and in pprof', async (t) => {
    const [file, pprof] = ['report.json', 'native.pb.gz'].map((name) => path.join(scratch(), name));
    fs.writeFileSync(file, JSON.stringify(await huntWork('block')));
    const browser = await launchBrowser();
    const { part } = await showPage(browser, t, file);
    t.after(() => browser.context.close());
    const boxes = await part('Native memory that was not freed')
      .getByRole('button')
      .allInnerTexts();
    assert.ok(boxes.includes('encode') && boxes.some((box) => /^fixture::loseBlock/.test(box)));

    assert.equal((await cli('export', file, '-o', pprof)).status, 0);
    const profile = Profile.decode(gunzipSync(fs.readFileSync(pprof)));
    const [heaviest] = profile.sample.sort((a, b) => Number(b.value[0]) - Number(a.value[0]));
    const names = heaviest.locationId.map(
      (id) => profile.stringTable.strings[profile.function.find((one) => one.id === id).name],
    );
    assert.match(names.join(' '), /^fixture::loseBlock.* encode block$/);
  });
});

describe('a hunt on other resources', options, () => {
  const few = { minRuns: 100, maxRuns: 600 };
  for (const [name, holder, resources, settings] of [
    ['file', '(open files)', { files: 1 }],
    ['stream', '(open files)', { files: 1 }],
    ['addonFile', '(open files)', { files: 0.05 }],
    ['thread', '(threads)', { threads: 1 }, few],
    ['child', 'Pipe (from child_process.spawn)', { children: 1, sockets: 3 }, few],
  ])
    test(`counts ${Object.keys(resources).join(' and ')} at the line of ${name}`, async () => {
      const report = await huntWork(name, settings);
      const [leak] = report.leaks;
      assertLeaks(report, [name === 'child' ? leak?.holder : holder, name]);
      assert.deepEqual(Object.keys(leak.resourcesPerRun), Object.keys(resources));
      for (const [resource, rate] of Object.entries(resources))
        assertNear(leak.resourcesPerRun[resource], rate, rate / 5, resource);
    });

  test('charges Workers with their threads, and ends before they fill the machine', async () => {
    const report = await huntWork('worker');
    const text = assertLeaks(report, ['Worker', 'worker']);
    assertNear(report.leaks[0].resourcesPerRun.workers, 1, 0.1);
    assert.ok(report.bytesPerRun > 2e6 && report.runs * report.bytesPerRun < 2e9, text);
    assert.match(text, /^LEAK: [\d.]+ MB, 1 Worker and/);
  });

  test('finds a pool of files clean, and those that are ignored', async () => {
    assertClean(await huntWork('filePool'));
    assertClean(await huntWork('file', { ignore: ['open files'] }));
  });
});

describe('a program that nobody drives', options, () => {
  const run = (name) => reportOf(startRun([process.execPath, ...workCommand(name, 7)]));
  async function diagnose(t, name) {
    const app = startGroup(t, [process.execPath, '--inspect-port=0', ...workCommand(name, 150)]);
    await app.waitFor(/ready/);
    return printedReport(await cli('diagnose', app.child.pid, '--json', '--for', '16s'));
  }
  const block = [NATIVE, 'block', 2000 * 8000, /^fixture::loseBlock/];

  test('under run, gets its native stack and its line', async () => {
    const report = await run('largeBlock');
    const [{ holder, callSite }] = report.peak.holders;
    assert.deepEqual(
      [report.because.code, holder, callSite.line],
      ['accumulates', NATIVE, markedLine(FIXTURE, 'block')],
    );
    assert.match(formatReport(report, { colour: false }), /Native +fixture::loseBlock/);
  });

  test('under run, gets the line that opens files', async () => {
    const report = await run('addonFile');
    assertLeaks(report, ['(open files)', 'addonFile']);
    assertNear(report.leaks[0].resourcesPerRun.files, 100, 20);
  });

  test('under diagnose, gets its native stack and its line', async (t) => {
    assertLeaks(await diagnose(t, 'largeBlock'), block);
  });

  test('under diagnose, has native memory charged to its holder', async (t) => {
    const report = await diagnose(t, 'images');
    const [{ holder, nativeBytesPerRun }, ...others] = report.leaks;
    assert.deepEqual([holder, others], ['kept', []], formatReport(report));
    assertNear(nativeBytesPerRun, 2000 * 8000, 5e6);
  });

  test('under diagnose, is no leak for memory that waits for a collection', async (t) => {
    const report = await diagnose(t, 'oldGarbage');
    assert.notEqual(report.verdict, 'leak', formatReport(report));
  });
});
