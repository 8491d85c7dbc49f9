'use strict';
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { open } = require('heapline');
const { assertNear, sum } = require('./support/assert.js');
const { node, root, scratch, start } = require('./support/process.js');

const MiB = 1024 * 1024;
const marked = (timeline) => timeline.filter((interval) => interval.label);

test('timer-leak: all bars stay blue', async () => {
  const { recording } = await require('../examples/timer-leak.js').recordTimerLeak(3);
  const bars = marked(recording.timeline());
  assert.equal(bars.length, 3);
  for (const bar of bars)
    assert.ok(
      bar.liveBytes >= 800_000 && bar.liveBytes > 0.6 * bar.allocatedBytes,
      JSON.stringify(bar),
    );
  assert.equal((await recording.allocations())[0].functionName, 'hoard');
});

test('array-buffers: the external bars turn from blue to grey', () => {
  const { held, released } = require('../examples/array-buffers.js').recordBuffers();
  assert.deepEqual(
    held.map((bar) => Math.round(bar.externalLiveBytes / MiB)),
    Array(5).fill(10),
  );
  assertNear(sum(released, 'externalLiveBytes'), 0, 20_000);
  assertNear(sum(released, 'externalAllocatedBytes'), 50 * MiB, MiB / 2);
});

test('bounded-cache: exactly the last five bars are blue', async () => {
  const { recording } = await require('../examples/bounded-cache.js').recordCache();
  const blue = marked(recording.timeline()).map((bar) => bar.liveBytes > bar.allocatedBytes / 2);
  assert.deepEqual(blue, [...Array(5).fill(false), ...Array(5).fill(true)]);
});

test('activity-log: normaliseEvent piles up, and the fix keeps a tenth', async () => {
  const { recordActivity } = require('../examples/activity-log.js');
  const [leaky] = (await recordActivity(Infinity)).allocations;
  const fixed = (await recordActivity(500)).allocations.find(
    (row) => row.functionName === 'normaliseEvent',
  );
  assert.equal(leaky.functionName, 'normaliseEvent');
  assertNear(fixed.liveBytes / leaky.liveBytes, 0.1, 0.03);
});

test('table-churn: memoising cuts the bytes of buildRows by more than half, and the GCs', async () => {
  const { profileRenders } = require('../examples/table-churn.js');
  const [plain, memoised] = [await profileRenders(false), await profileRenders(true)];
  const names = plain.top(6).map((cost) => cost.functionName);
  for (const name of ['buildRows', 'cloneDeep', 'formatCell'])
    assert.ok(names.includes(name), `${name} is not in ${names}`);
  const total = (profile) =>
    profile.bottomUp().find((cost) => cost.functionName === 'buildRows').totalBytes;
  assert.ok(total(memoised) < total(plain) / 2);
  assert.ok(memoised.gc.minor.count < plain.gc.minor.count);
});

for (const [name, output] of Object.entries({
  'timer-leak': /█{20}.* push 5[^]*hoard made/,
  'array-buffers': /Buffers.*\n.*\n.*█{36}[^]*Once released[^]*Buffers.*\n.*\n.*░{36}/,
  'bounded-cache': /░{20}.* action 5\n.*█{20}.* action 6/,
  'activity-log': /5000 entries: normaliseEvent.*\n500 entries: normaliseEvent/,
  'table-churn': /minor GC[^]*cloneDeep[^]*Memoised/,
})) {
  test(`${name} runs as a script`, async () => {
    const { status, stdout, stderr } = await node([path.join(root, 'examples', `${name}.js`)]);
    assert.equal(status, 0, stderr);
    assert.match(stdout, output);
  });
}

test('the demo finds the leaking function in a React server, and leaves its files', async () => {
  const folder = scratch();
  const { status, stdout, stderr } = await node([
    path.join(root, 'examples/react-ssr/demo.js'),
    folder,
  ]);
  assert.equal(status, 0, stderr);
  assert.match(stdout, /LEAK[^]*1\. exchangeRates\.subscribers/);
  assert.match(stdout, /█+░+ +160 requests/);
  assert.match(stdout, /loadProduct +examples\/react-ssr\/shop\.js:\d+/);
  const kinds = await Promise.all(
    fs
      .readdirSync(folder)
      .filter((name) => name !== 'shop.html')
      .map(async (name) => (await open(path.join(folder, name))).kind),
  );
  assert.ok(kinds.includes('timeline') && kinds.includes('profile'));
});

test('watch-metrics serves the readings', async (t) => {
  const app = start(process.execPath, [path.join(root, 'examples/watch-metrics.js')], {
    env: { PORT: '0' },
  });
  t.after(() => app.child.kill());
  const [, port] = await app.waitFor(/On port (\d+)/);
  let text = '';
  for (; text === ''; await sleep(100))
    text = await (await fetch(`http://127.0.0.1:${port}/metrics`)).text();
  assert.match(text, /^heapline_memory_bytes\{part="heapBytes"\} \d{7,}$/m);
});
