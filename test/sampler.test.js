'use strict';
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { forceGC, open, startSampling } = require('heapline');
const { assertNear, coded, sum } = require('./support/assert.js');
const { scratch } = require('./support/process.js');

// Each array takes 848 bytes.
const kept = [];
function keepArrays(count) {
  for (let i = 0; i < count; i++) kept.push(new Array(100));
}
function dropArrays(count) {
  for (let i = 0; i < count; i++) kept[0] = new Array(100);
}
const bytesOf = (profile, name) =>
  profile.bottomUp().find((cost) => cost.functionName === name)?.totalBytes ?? 0;

test('a profile has the live objects, at the line where their function starts', async () => {
  const sampler = startSampling({ interval: 4096 });
  dropArrays(10_000);
  keepArrays(10_000);
  assertNear(bytesOf(sampler.profile(), 'keepArrays'), 8.56e6, 1e6);
  const profile = await sampler.stop();
  const line =
    fs
      .readFileSync(__filename, 'utf8')
      .split('\n')
      .findIndex((text) => text.startsWith('function keepArrays')) + 1;
  const { functionName, file, line: actualLine, column } = profile.top(1)[0];
  assert.deepEqual([functionName, file, actualLine, column], ['keepArrays', __filename, line, 20]);
  assert.ok(bytesOf(profile, 'dropArrays') < 1e5);
  assert.equal(sum(profile.top(Infinity), 'selfBytes'), profile.totalBytes);
  assert.equal(sum(profile.topDown(), 'totalBytes'), profile.totalBytes);
  assert.equal(sum(profile.bottomUp(), 'selfBytes'), profile.totalBytes);
  assert.match(
    profile.format(),
    new RegExp(`KB +function +file:line\n *[\\d,]+ +keepArrays +\\S*sampler.test.js:${line}:20`),
  );
  assert.equal(profile.file, undefined);
  kept.length = 0;
});

for (const [includeCollected, minor, major] of [
  [true, 1, 1],
  ['minor', 1, 0],
  ['major', 0, 1],
]) {
  test(`includeCollected: ${includeCollected} counts what that kind of collection freed`, async () => {
    const sampler = startSampling({ includeCollected, inlining: false });
    dropArrays(500_000);
    keepArrays(50_000);
    forceGC();
    kept.length = 0;
    forceGC();
    const profile = await sampler.stop();
    assertNear(bytesOf(profile, 'dropArrays'), minor * 424e6, 100e6);
    assertNear(bytesOf(profile, 'keepArrays'), major * 43e6, 8e6);
  });
}

test('a profile counts the collections of the program, and not its own', async () => {
  const idle = startSampling();
  forceGC();
  idle.profile();
  assert.equal((await idle.stop()).gc.major.count, 0);

  const busy = startSampling({ interval: 1 << 20 });
  dropArrays(500_000);
  for (let i = 0; i < 300; i++) kept[i % 20] = new Array(500_000);
  kept.length = 0;
  const { gc } = await busy.stop();
  for (const { count, pauseMs, longestMs } of [gc.minor, gc.major])
    assert.ok(count > 0 && longestMs > 0 && pauseMs >= longestMs, JSON.stringify(gc));
});

test('deep recursion keeps its outer frames, and counts once', async () => {
  const descend = (depth) => void (depth === 0 ? keepArrays(2000) : descend(depth - 1));
  const outermost = () => void descend(200);
  const sampler = startSampling({ interval: 1024, inlining: false });
  outermost();
  const profile = await sampler.stop();
  kept.length = 0;
  const total = bytesOf(profile, 'outermost');
  assertNear(total, 1.72e6, 0.3e6);
  assertNear(bytesOf(profile, 'descend'), total, 20_000);
  const allocator = profile.bottomUp().find((cost) => cost.functionName === 'keepArrays');
  assert.deepEqual(
    allocator.children.map((caller) => [caller.functionName, caller.selfBytes]),
    [['descend', allocator.selfBytes]],
  );
});

test('an interval of one byte works, and the profiler is not in its own profile', async () => {
  const sampler = startSampling({ interval: 1 });
  keepArrays(10);
  const earlier = sampler.profile();
  const profile = await sampler.stop();
  assert.ok(bytesOf(earlier, 'keepArrays') >= 8480);
  assert.deepEqual(
    profile.top(Infinity).filter((cost) => cost.file.includes(`${path.sep}lib${path.sep}`)),
    [],
  );
});

test('a saved profile opens as the same profile', async () => {
  const sampler = startSampling({ interval: 2048, includeCollected: 'major' });
  keepArrays(2000);
  const profile = await sampler.stop({ file: path.join(scratch(), 'p.heapprofile') });
  const opened = await open(profile.file);
  assert.deepEqual({ ...opened }, { ...profile });
  assert.deepEqual(opened.topDown(), profile.topDown());
  assert.deepEqual(JSON.parse(JSON.stringify(profile.bottomUp())), profile.bottomUp());
});

test('misusing the sampler gives coded errors', async () => {
  assert.throws(() => startSampling({ interval: 0 }), coded('INVALID_OPTION', /interval/));
  assert.throws(
    () => startSampling({ includeCollected: 'all' }),
    coded('INVALID_OPTION', /'major', 'minor'/),
  );
  assert.throws(() => startSampling(4096), coded('INVALID_OPTION', /options must be an object/));
  const first = startSampling();
  assert.throws(() => startSampling(), coded('ALREADY_STARTED'));
  await first.stop();
  const second = startSampling();
  await assert.rejects(first.stop(), coded('ALREADY_STOPPED'));
  assert.throws(() => first.profile(), coded('ALREADY_STOPPED'));
  first.discard();
  assert.equal((await second.stop()).kind, 'profile');
});
