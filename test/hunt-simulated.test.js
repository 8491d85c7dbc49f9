'use strict';
// What is particular to a hunt's schedule, on simulated programs: its budget, the bounds that it cannot
// reach, and memory outside the heap.
const assert = require('node:assert/strict');
const { test } = require('node:test');
const fc = require('fast-check');
const { simulateHunt } = require('./support/simulated-hunt.js');

const SETTINGS = {
  seed: Number(process.env.SEED ?? 1),
  numRuns: Number(process.env.PROGRAMS ?? 150),
  endOnFailure: true,
};
/** It keeps each entry for a moment. */
const SOUND = {
  container: 'Map',
  removal: 'done',
  lifetimeMs: 1,
  words: 8,
  missed: 0,
  every: 1,
  callMs: 0,
  isHidden: false,
};
const LEAKING = { removal: 'none', missed: 1 };

// As likely in each order of magnitude.
const between = (low, high) =>
  fc.noBias(fc.integer({ min: 0, max: 1000 })).map((step) => low * (high / low) ** (step / 1000));
const whole = (low, high) => between(low, high).map(Math.round);

// Checks a property of the hunts on programs that have the `fixed` traits, and any of the `varied` ones.
function forAll(fixed, { options = fc.constant({}), ...varied }, check) {
  const property = fc.property(
    fc.record({ seed: fc.nat(1e6), ...varied }),
    options,
    (traits, chosen) => {
      const program = { ...SOUND, ...fixed, ...traits };
      check(simulateHunt(program, chosen), program, chosen);
    },
  );
  fc.assert(property, SETTINGS);
}

const assertWithin = (factor, actual, expected) =>
  assert.ok(
    actual > expected / factor && actual < expected * factor,
    `${actual} is not near ${expected}`,
  );
const assertVerdict =
  (expected) =>
  ({ verdict }) =>
    assert.equal(verdict, expected);
const assertNot =
  (wrong) =>
  ({ verdict }) =>
    assert.notEqual(verdict, wrong);

test('a steady leak is found with its rate, up to 5 MB a run and on runs of up to 50 ms', () =>
  forAll(
    LEAKING,
    { words: whole(1, 6e5), callMs: between(0.002, 50) },
    ({ verdict, rate, trueRate }) => {
      assert.equal(verdict, 'leak');
      assertWithin(1.3, rate, trueRate);
    },
  ));

test('eight bytes a run are found, beside a cache and entries that expire', () =>
  forAll(
    { ...LEAKING, container: 'Array', words: 0, hasBystanders: true },
    { callMs: between(0.002, 0.5) },
    assertVerdict('leak'),
  ));

test('a large leak on one run in up to a thousand is found where runs are cheap', () =>
  forAll(
    {},
    { words: whole(2500, 1e5), missed: between(0.001, 0.5), callMs: between(0.002, 0.05) },
    assertVerdict('leak'),
  ));

test('whatever the budget, a leak that the report says it would have seen is never called clean', () =>
  forAll(
    {},
    {
      words: whole(1, 1e5),
      missed: between(0.05, 1),
      callMs: between(0.002, 200),
      hasBystanders: fc.boolean(),
      options: fc.record({ maxRuns: whole(10, 500_000), maxMs: whole(100, 60_000) }),
    },
    ({ verdict, grounds, detectableRate, trueRate }, { missed }) =>
      assert.ok(verdict !== 'clean' || trueRate <= detectableRate || grounds.span < 5 / missed),
  ));

test('a value that only varies in size is no leak, and one that also grows is', () => {
  const varied = { valueBytes: whole(10_000, 2e6), callMs: between(0.01, 1) };
  forAll({}, varied, assertNot('leak'));
  forAll({}, { ...varied, valueGain: whole(2000, 5000) }, assertVerdict('leak'));
});

test('a limit in the code is excused with its ceiling, whether or not the hunt gets there', () =>
  forAll(
    { removal: 'limit' },
    { words: whole(2, 500), count: whole(1000, 100_000), callMs: between(0.002, 50) },
    ({ verdict, excused }, { callMs, words, count }) => {
      // On slow runs the time can end just as a bound is reached, too late for a window beyond it.
      assert.ok(verdict === 'clean' || (verdict === 'inconclusive' && callMs > 5), verdict);
      for (const { because } of excused.filter((one) => one.because.code === 'limit'))
        assertWithin(1.6, because.ceilingBytes, (130 + 8 * words) * count);
    },
  ));

test('a limit that cannot be read is reached where runs are cheap', () =>
  forAll(
    { removal: 'limit', isHidden: true },
    { words: whole(1, 40), count: whole(1000, 100_000) },
    assertVerdict('clean'),
  ));

test('a limit that the heap cannot hold is a leak', () =>
  forAll(
    { removal: 'limit' },
    { words: whole(120, 12_000), count: whole(1e7, 1e9), callMs: between(0.002, 50) },
    assertVerdict('leak'),
  ));

test('entries that live for up to a minute are no leak', () =>
  forAll(
    { removal: 'timer' },
    { words: whole(1, 120), lifetimeMs: whole(1000, 60_000), callMs: between(0.05, 50) },
    assertNot('leak'),
  ));

test('a lifetime of minutes is a leak only if it comes to over 50 MB at 100 runs a second', () =>
  forAll(
    { removal: 'timer' },
    { words: whole(1, 2000), lifetimeMs: whole(62_000, 4e6) },
    ({ verdict, causes }, { words, lifetimeMs }) => {
      const { ceilingBytes } = causes[0].bound;
      assertWithin(1.3, ceilingBytes, ((130 + 8 * words) * lifetimeMs) / 10);
      assert.equal(verdict, ceilingBytes > 50 * 2 ** 20 ? 'leak' : 'clean');
    },
  ));

test('a hunt keeps to its budget, and gives no verdict before minRuns', () =>
  forAll(
    { removal: 'limit' },
    {
      count: whole(10, 1e9),
      isHidden: fc.boolean(),
      hasBystanders: fc.boolean(),
      callMs: between(0.002, 50),
      options: fc.record({
        minRuns: whole(1, 50_000),
        maxRuns: whole(50_001, 500_000),
        maxMs: whole(2000, 60_000),
      }),
    },
    ({ verdict, seen }, _, { minRuns, maxMs }) => {
      assert.ok(verdict === 'inconclusive' || seen.at >= minRuns);
      // The last window's wait and snapshot come after its runs.
      assert.ok(seen.elapsedMs < maxMs + 4000, `${seen.elapsedMs} ms`);
    },
  ));

test('native growth is a leak, also when it is small and the runs are slow', () =>
  forAll(
    {},
    { nativeBytesPerRun: whole(1000, 1e6), callMs: between(0.01, 25) },
    ({ verdict, partLeaks }, { nativeBytesPerRun }) => {
      assert.deepEqual([verdict, partLeaks.map(({ name }) => name)], ['leak', ['native']]);
      assertWithin(1.1, partLeaks[0].rate, nativeBytesPerRun);
    },
  ));

test("chance in malloc's total does not clear native growth when few runs are left", () =>
  forAll(
    { nativeNoiseBytes: 6000 },
    {
      nativeBytesPerRun: whole(200, 400),
      callMs: between(2, 8),
      options: fc.record({ maxRuns: whole(1500, 3000), maxMs: fc.constant(120_000) }),
    },
    assertNot('clean'),
  ));

test('a native vector that doubles is a leak, wherever its steps fall', () =>
  forAll(
    {},
    { vectorBytesPerRun: whole(2000, 8000), hasBystanders: fc.boolean() },
    ({ verdict, rate }, { vectorBytesPerRun }) => {
      assert.equal(verdict, 'leak');
      assertWithin(3, rate, vectorBytesPerRun);
    },
  ));

test('descriptors that stay open are a leak, found before the process has none left', () =>
  forAll(
    {},
    {
      callMs: between(0.001, 2),
      filesPerRun: between(0.05, 2),
      descriptorLimit: whole(4096, 2 ** 20),
      hasBystanders: fc.boolean(),
    },
    ({ partLeaks, seen }, { filesPerRun, descriptorLimit }) => {
      assert.deepEqual(
        partLeaks.map(({ name }) => name),
        ['files'],
      );
      assertWithin(1.3, partLeaks[0].rate, filesPerRun);
      assert.ok(seen.at * filesPerRun < descriptorLimit);
    },
  ));

test('a pool of descriptors is no leak', () =>
  forAll(
    {},
    { callMs: between(0.001, 2), filesPerRun: between(0.5, 2), mostFiles: whole(1, 500) },
    assertVerdict('clean'),
  ));
