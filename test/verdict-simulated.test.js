'use strict';
// The course and the rules together, on thousands of seeded programs that are only arithmetic.
//   SEED=7 PROGRAMS=10000 node --test test/verdict-simulated.test.js     tries others, and more
const assert = require('node:assert/strict');
const { test } = require('node:test');
const fc = require('fast-check');
const { decide } = require('../lib/verdict/verdict.js');
const { simulateHunt } = require('./support/simulated-hunt.js');

const TERMS = { toleratedRate: 0, ignoredParts: [] };
const SETTINGS = {
  seed: Number(process.env.SEED ?? 1),
  numRuns: Number(process.env.PROGRAMS ?? 400),
  endOnFailure: true,
};

// As likely in each order of magnitude.
const between = (low, high) =>
  fc.noBias(fc.integer({ min: 0, max: 1000 })).map((step) => low * (high / low) ** (step / 1000));
const whole = (low, high) => between(low, high).map(Math.round);
const store = (name, shape) => fc.record({ name: fc.constant(name), ...shape });
const [always, never] = [fc.constant(true), fc.constant(false)];

const smallCache = store('smallCache', {
  bytes: whole(40, 4000),
  limit: whole(1, 1000),
  isReadable: fc.boolean(),
});
const shortLived = store('shortLived', {
  bytes: whole(40, 1000),
  lifetimeMs: whole(5, 900),
  isReadable: fc.boolean(),
});
const harmless = fc.tuple(smallCache, shortLived).chain((both) => fc.subarray(both));

// Checks a property of the decisions on programs with these stores, and what else `more` gives them.
function forAll({ stores, runMs, options = fc.constant({}), ...more }, check) {
  const program = fc.record({ seed: fc.nat(), warmUpBytes: whole(1, 2e6), runMs, stores, ...more });
  const property = fc.property(program, options, (one, chosen) => {
    const seen = simulateHunt(one, chosen);
    const decision = decide(seen, { ...TERMS, minSpan: chosen.minRuns });
    check(
      { ...decision, names: decision.leaks.map(({ row }) => row.key), seen, options: chosen },
      one,
    );
  });
  fc.assert(property, SETTINGS);
}

const beside = (subject, others = fc.constant([])) =>
  fc.tuple(subject, others).map(([first, rest]) => [first, ...rest]);

function assertLeak({ verdict, names }) {
  assert.deepEqual([verdict, names], ['leak', ['subject']]);
}

// On slow runs the time can end just as a bound is reached, too late for a window beyond it.
function assertNoAlarm(verdict, runMs) {
  if (runMs <= 5) assert.equal(verdict, 'clean');
  else assert.notEqual(verdict, 'leak');
}

function assertWithin(factor, actual, expected) {
  assert.ok(
    actual > expected / factor && actual < expected * factor,
    `${actual} is not near ${expected}`,
  );
}

test('a steady leak is found with its rate, from 20 bytes to 5 MB a run and on runs of up to 50 ms', () => {
  const subject = store('subject', { bytes: whole(20, 5e6), isReadable: fc.boolean() });
  forAll({ stores: beside(subject), runMs: between(0.002, 50) }, (decision, { stores }) => {
    assertLeak(decision);
    // An entry's share of the table adds up to 56 bytes.
    const [{ rate }, { bytes }] = [decision, stores[0]];
    assert.ok(rate >= bytes * 0.9 && rate <= bytes * 1.1 + 56, `${rate} per run`);
  });
});

test('a leak is the only finding beside caches that fill and entries that expire', () => {
  const subject = store('subject', { bytes: whole(40, 1e5), isReadable: fc.boolean() });
  forAll({ stores: beside(subject, harmless), runMs: between(0.002, 5) }, assertLeak);
});

test('a large leak on one run in up to a thousand is found where runs are cheap', () => {
  const subject = store('subject', {
    bytes: whole(2e4, 1e6),
    every: whole(2, 1000),
    isReadable: fc.boolean(),
  });
  forAll({ stores: beside(subject), runMs: between(0.002, 0.05) }, assertLeak);
});

test('whatever the budget, a leak that the report says it would have seen is never called clean', () => {
  const subject = store('subject', {
    bytes: whole(20, 1e6),
    every: whole(1, 20),
    isReadable: fc.boolean(),
  });
  const options = fc.record({ maxRuns: whole(10, 500_000), maxMs: whole(100, 60_000) });
  forAll(
    { stores: beside(subject, harmless), runMs: between(0.002, 200), options },
    ({ verdict, grounds, detectableRate }, { stores: [{ bytes, every }] }) => {
      const isInSight = bytes / every > 2 * detectableRate && grounds.span > 10 * every;
      assert.ok(verdict !== 'clean' || !isInSight);
    },
  );
});

test('programs that keep nothing for long are clean', () => {
  forAll({ stores: harmless, runMs: between(0.002, 5) }, ({ verdict }) =>
    assert.equal(verdict, 'clean'),
  );
});

test('a value that only varies in size is no leak, and one that also grows is', () => {
  const value = (gain) => beside(store('subject', { bytes: whole(10_000, 2e6), gain }));
  const runMs = between(0.01, 1);
  forAll({ stores: value(fc.constant(0)), runMs }, ({ verdict }) =>
    assert.notEqual(verdict, 'leak'),
  );
  forAll({ stores: value(whole(2000, 5000)), runMs }, assertLeak);
});

test('a limit in the code is excused with its ceiling, whether or not the hunt gets there', () => {
  const subject = store('subject', {
    bytes: whole(100, 4000),
    limit: whole(1000, 100_000),
    isReadable: always,
  });
  forAll(
    { stores: beside(subject), runMs: between(0.002, 50) },
    ({ verdict, excused }, { runMs, stores: [{ bytes, limit }] }) => {
      assertNoAlarm(verdict, runMs);
      for (const { because } of excused.filter((one) => one.because.code === 'limit'))
        assertWithin(1.6, because.ceilingBytes, (bytes + 35) * limit);
    },
  );
});

test('a limit that cannot be read is reached where runs are cheap', () => {
  const subject = store('subject', {
    bytes: whole(40, 400),
    limit: whole(1000, 100_000),
    isReadable: never,
  });
  forAll({ stores: beside(subject), runMs: between(0.001, 0.006) }, ({ verdict }) =>
    assert.equal(verdict, 'clean'),
  );
});

test('entries that live for up to a minute are no leak', () => {
  const subject = store('subject', {
    bytes: whole(40, 1000),
    lifetimeMs: whole(1000, 60_000),
    isReadable: always,
  });
  forAll({ stores: beside(subject), runMs: between(0.05, 50) }, ({ verdict }, { runMs }) =>
    assertNoAlarm(verdict, runMs),
  );
});

test('a bound within reach that does not hold is a leak', () => {
  const broken = { bytes: whole(40, 1000), isReadable: always, isBroken: always };
  const subject = fc.oneof(
    store('subject', { ...broken, limit: whole(100, 100_000) }),
    store('subject', { ...broken, lifetimeMs: whole(100, 20_000) }),
  );
  forAll({ stores: beside(subject), runMs: between(0.002, 0.08) }, assertLeak);
});

test('a limit that the heap cannot hold is a leak', () => {
  const subject = store('subject', {
    bytes: whole(1000, 1e5),
    limit: whole(1e7, 1e9),
    isReadable: always,
  });
  forAll({ stores: beside(subject), runMs: between(0.002, 50) }, assertLeak);
});

test('native growth is a leak, also when it is small and the runs are slow', () => {
  const program = {
    stores: fc.constant([]),
    nativeBytesPerRun: whole(1000, 1e6),
    runMs: between(0.01, 25),
  };
  forAll(program, ({ verdict, partLeaks }, { nativeBytesPerRun }) => {
    assert.deepEqual([verdict, partLeaks.map(({ part }) => part)], ['leak', ['native']]);
    assertWithin(1.1, partLeaks[0].rate, nativeBytesPerRun);
  });
});

test("chance in malloc's total does not clear native growth when few runs are left", () => {
  const program = {
    stores: fc.constant([]),
    nativeBytesPerRun: whole(200, 400),
    nativeNoiseBytes: fc.constant(6000),
    runMs: between(2, 8),
    options: fc.record({ maxRuns: whole(1500, 3000), maxMs: fc.constant(120_000) }),
  };
  forAll(program, ({ verdict }) => assert.notEqual(verdict, 'clean'));
});

test('a hunt keeps to its budget, and gives no verdict before minRuns', () => {
  const subject = store('subject', {
    bytes: whole(20, 1000),
    limit: whole(10, 1e9),
    isReadable: fc.boolean(),
  });
  const options = fc.record({
    minRuns: whole(1, 50_000),
    maxRuns: whole(50_001, 500_000),
    maxMs: whole(2000, 60_000),
  });
  forAll(
    { stores: beside(subject, harmless), runMs: between(0.002, 50), options },
    ({ verdict, seen, options: { minRuns, maxMs } }) => {
      assert.ok(verdict === 'inconclusive' || seen.at >= minRuns);
      // The last window's wait and snapshot, and a second wait, come after its runs.
      assert.ok(seen.elapsedMs < maxMs + 5000, `${seen.elapsedMs} ms`);
    },
  );
});

test('a native vector that doubles is a leak, wherever its steps fall', () => {
  const program = {
    stores: harmless,
    runMs: between(0.001, 0.02),
    vectorBytesPerRun: whole(2000, 8000),
  };
  forAll(program, ({ verdict, rate }, { vectorBytesPerRun }) => {
    assert.equal(verdict, 'leak');
    assertWithin(2.5, rate, vectorBytesPerRun);
  });
});

test('descriptors that stay open are a leak, found before the process has none left', () => {
  const program = {
    stores: harmless,
    runMs: between(0.001, 2),
    filesPerRun: between(0.05, 2),
    descriptorLimit: whole(4096, 2 ** 20),
  };
  forAll(program, ({ resourceLeaks, seen }, { filesPerRun, descriptorLimit }) => {
    assert.deepEqual(
      resourceLeaks.map(({ resource }) => resource),
      ['files'],
    );
    assertWithin(1.3, resourceLeaks[0].rate, filesPerRun);
    assert.ok(seen.at * filesPerRun < descriptorLimit);
  });
});

test('a pool of descriptors is no leak', () => {
  const program = {
    stores: harmless,
    runMs: between(0.001, 2),
    filesPerRun: between(0.5, 2),
    mostFiles: whole(1, 500),
  };
  forAll(program, ({ verdict }) => assert.equal(verdict, 'clean'));
});
