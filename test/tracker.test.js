'use strict';
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { formatTimeline, open, startTracking } = require('heapline');
const { assertNear, coded, sum } = require('./support/assert.js');
const { inChild, scratch } = require('./support/process.js');

const MiB = 1024 * 1024;
const kept = [];
const labelled = (timeline) =>
  Object.fromEntries(timeline.map((interval) => [interval.label, interval]));

for (const stacks of [true, false]) {
  test(`bars count what died between ticks, and Buffers apart (stacks: ${stacks})`, async () => {
    const tracker = startTracking({ stacks });
    for (let i = 0; i < 10_000; i++) kept[0] = new Array(1000); // 8,048 bytes each.
    tracker.mark('churn');
    for (let i = 0; i < 200; i++) kept[0] = Buffer.alloc(MiB);
    tracker.mark('buffers');
    kept[1] = new Array(100_000);
    tracker.mark('kept');
    const live = tracker.timeline();
    const recording = await tracker.stop();
    for (const { churn, buffers, kept } of [labelled(live), labelled(recording.timeline())]) {
      assertNear(churn.allocatedBytes, 80.48e6, 4e6);
      assert.ok(churn.liveBytes < 2e5);
      assertNear(buffers.externalAllocatedBytes, 200 * MiB, MiB);
      assertNear(buffers.externalLiveBytes, MiB, 20_000);
      assertNear(kept.liveBytes, 800_048, 30_000);
      assert.equal(kept.startMs, buffers.endMs);
    }
    assert.deepEqual(
      recording
        .timeline()
        .slice(0, 3)
        .map((bar) => bar.endMs),
      live.map((bar) => bar.endMs),
    );
    if (!stacks) await assert.rejects(recording.allocations(), coded('NO_STACKS'));
    kept.length = 0;
  });
}

test('bars turn grey while it records', () => {
  const tracker = startTracking({ stacks: false });
  kept.push(new Array(100_000));
  tracker.mark('made');
  assert.ok(tracker.timeline()[0].liveBytes >= 800_048);
  kept.length = 0;
  tracker.mark('dropped');
  const [made] = tracker.timeline();
  tracker.discard();
  assert.ok(made.liveBytes < 1e5 && made.allocatedBytes >= 800_048);
});

test('allocations ranks functions for any range, and charges Buffers to their caller', async () => {
  const makeArray = () => kept.push(new Array(50_000));
  const makeBuffer = () => kept.push(Buffer.alloc(MiB));
  const tracker = startTracking();
  makeArray();
  tracker.mark('array');
  makeBuffer();
  tracker.mark('buffer');
  const recording = await tracker.stop();
  const names = async (range) =>
    (await recording.allocations(range))
      .filter((row) => row.liveBytes > 1e5)
      .map((row) => row.functionName);
  const { array, buffer } = labelled(recording.timeline());
  assert.deepEqual(await names(), ['makeBuffer', 'makeArray']);
  assert.deepEqual(await names({ fromMs: array.startMs, toMs: array.endMs }), ['makeArray']);
  assert.deepEqual(await names({ fromMs: buffer.startMs, toMs: Infinity }), ['makeBuffer']);
  assert.deepEqual(await recording.allocations({ fromMs: 1e9 }), []);
  const [top] = await recording.allocations();
  assertNear(top.liveBytes, MiB, 10_000);
  assert.equal(top.file, __filename);
  await assert.rejects(recording.allocations({ fromMs: 5, toMs: 1 }), coded('INVALID_OPTION'));
  kept.length = 0;
});

test('objects keep their stacks through later ticks', async () => {
  const makeSome = () => {
    for (let i = 0; i < 1000; i++) kept.push({ i });
  };
  const tracker = startTracking();
  for (let round = 0; round < 5; round++) {
    makeSome();
    tracker.mark('round');
  }
  const [top] = await (await tracker.stop()).allocations();
  assert.equal(top.functionName, 'makeSome');
  assertNear(top.liveCount, 5000, 50);
  kept.length = 0;
});

test('grey bars and marks are saved under a versioned key in the header', async () => {
  const label = 'a "mark"\n\u{1F600} with "nodes":[';
  const tracker = startTracking({ stacks: false });
  for (let i = 0; i < 1000; i++) kept[0] = new Array(1000);
  tracker.mark(label);
  const recording = await tracker.stop({ file: path.join(scratch(), 'a.heaptimeline') });
  const { heapline } = JSON.parse(fs.readFileSync(recording.file, 'utf8')).snapshot;
  assert.equal(heapline.version, 1);
  assert.equal(heapline.intervals[0].label, label);
  const [bar] = (await open(recording.file)).timeline();
  assert.equal(bar.label, label);
  assert.ok(bar.allocatedBytes - bar.liveBytes > 7e6);
});

test('the timer ticks by itself, never faster than asked', async () => {
  const tracker = startTracking({ stacks: false, intervalMs: 80 });
  while (tracker.timeline().length < 3) await sleep(20);
  const bars = tracker.timeline();
  tracker.discard();
  for (const bar of bars) assert.ok(bar.endMs - bar.startMs >= 79, JSON.stringify(bar));
});

test('on a large heap the timer rests three times as long as a tick took', async () => {
  // Node's own record of the collections gives each tick's start, and the bar gives its end.
  const { bars, gcStarts } = await inChild(async ({ startTracking }) => {
    globalThis.large = Array.from({ length: 200_000 }, (_, id) => ({ id }));
    const tracker = startTracking({ stacks: false });
    const gcStarts = [];
    new PerformanceObserver((list) =>
      gcStarts.push(
        ...list
          .getEntries()
          .filter((gc) => gc.detail.kind === 4)
          .map((gc) => [gc.startTime, gc.duration]),
      ),
    ).observe({ type: 'gc' });
    while (gcStarts.length < 3) await new Promise((resolve) => setTimeout(resolve, 20));
    const bars = tracker.timeline();
    tracker.discard();
    return { bars, gcStarts };
  });
  assert.ok(bars.length >= 2);
  const [[firstStart, firstDuration], [secondStart]] = gcStarts;
  assert.ok(secondStart - firstStart >= 4 * firstDuration, JSON.stringify(gcStarts));
});

test('a running tracker does not keep the process alive', async () => {
  assert.equal(await inChild(({ startTracking }) => typeof startTracking()), 'object');
});

test('misusing the tracker gives coded errors', async () => {
  assert.throws(
    () => startTracking({ stacks: 'yes' }),
    coded('INVALID_OPTION', /stacks must be one of true, false, 'sampled'/),
  );
  const tracker = startTracking({ stacks: false });
  assert.throws(() => startTracking(), coded('ALREADY_STARTED'));
  assert.throws(() => tracker.mark(7), coded('INVALID_OPTION', /label/));
  await assert.rejects(tracker.stop({ path: 'x' }), coded('INVALID_OPTION', /no option 'path'/));
  const stopping = tracker.stop();
  await assert.rejects(tracker.stop(), coded('ALREADY_STOPPED'));
  assert.throws(() => tracker.mark('late'), coded('ALREADY_STOPPED'));
  assert.ok(sum((await stopping).timeline(), 'allocatedBytes') > 0);
});

// V8 derives this tag from its flags.
for (const flag of [
  '--no-turbo_inlining',
  '--no-compact-code-space',
  '--single-threaded-gc',
  '--predictable',
])
  test(`V8's flags are as before after a recording under ${flag}`, async () => {
    const [before, during, after] = await inChild(
      async ({ startTracking }) => {
        const { cachedDataVersionTag } = require('node:v8');
        const first = cachedDataVersionTag();
        const tracker = startTracking({ stacks: true, inlining: false });
        const second = cachedDataVersionTag();
        tracker.discard();
        return [first, second, cachedDataVersionTag()];
      },
      { flags: [flag] },
    );
    assert.notEqual(during, before);
    assert.equal(after, before);
  });

test('the chart draws live and collected bytes to scale, fits its rows, and escapes labels', () => {
  const bar = (at, allocatedBytes, liveBytes, label) => ({
    startMs: at,
    endMs: at + 1,
    label,
    allocatedBytes,
    liveBytes,
    externalAllocatedBytes: 0,
    externalLiveBytes: 0,
  });
  const lines = formatTimeline([bar(0, 3600, 900, '\x1b[2Jx'), bar(1, 1800, 1800)], {
    colour: false,
  }).split('\n');
  assert.match(lines[2], / █{9}░{27} {2}\\u001b\[2Jx$/);
  assert.match(lines[3], / █{18}$/);
  const many = Array.from({ length: 1000 }, (_, at) =>
    bar(at, 1024, 0, at % 2 ? 'mark' : undefined),
  );
  const rows = formatTimeline(many, { maxRows: 10, colour: false }).split('\n').slice(2);
  assert.deepEqual(
    rows.map((row) => /(\S+) KB/.exec(row)[1]),
    Array(10).fill('100.0'),
  );
});
