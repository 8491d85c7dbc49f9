'use strict';
// The watcher's reasoning, on simulated samples: days pass in a second.
const assert = require('node:assert/strict');
const { test } = require('node:test');
const { Bars } = require('../lib/watch/bars.js');
const { Detector } = require('../lib/watch/detector.js');

const SAMPLE_BYTES = 2 ** 19;
const frame = (functionName, file = '/app.js') => ({ functionName, file, line: 1, column: 1 });
const TIMERS = [frame('listOnTimeout', 'node:internal/timers')];
const under = (name) => [frame(name), ...TIMERS];

// A source gives, for a reading, the mean number of samples, how long they live, and their stack.
function simulate(sources, { readings, collectEvery = 20, seed = 1 }) {
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const [detector, bars, findings] = [new Detector(1, 0, []), new Bars(0), []];
  let [mortal, ordinal, provenUntilMs] = [[], 0, 0];
  for (let now = 1; now <= readings; now++) {
    const reading = {
      isSampling: true,
      survivors: [],
      stacks: [],
      dead: [],
      allocatedBytes: 1e8,
      externalAllocatedBytes: 0,
    };
    if (now % collectEvery === 0) {
      provenUntilMs = now - 0.5;
      reading.dead = mortal.filter(({ end }) => end < now).map(({ id }) => id);
      mortal = mortal.filter(({ end }) => end >= now);
    }
    for (const { rate, life = Infinity, stack, size = 64, bytes = SAMPLE_BYTES } of sources.map(
      (source) => source(now),
    )) {
      for (let left = rate + Math.log(random()); left > 0; left += Math.log(random())) {
        reading.survivors.push([++ordinal, bytes, size, reading.stacks.push(stack) - 1]);
        if (life < Infinity) mortal.push({ id: ordinal, end: now + life });
      }
    }
    bars.add(reading, now);
    findings.push(
      ...detector.read({ ...reading, provenUntilMs }, {}, now).map((found) => ({ ...found, now })),
    );
  }
  return { findings, detector, bars, makers: findings.map(({ stack }) => stack[0].functionName) };
}

const SEEDS = Array.from({ length: 8 }, (_, at) => 7919 * (at + 1) ** 2);
const churn = () => ({ rate: 3, life: 0, stack: under('render') });

test('a leak is found once, whether collections are frequent or rare', () => {
  for (const seed of SEEDS)
    for (const collectEvery of [3, 50, 400]) {
      const { makers } = simulate([churn, () => ({ rate: 1, stack: under('remember') })], {
        readings: 500,
        collectEvery,
        seed,
      });
      assert.deepEqual(makers, ['remember'], `seed ${seed}, every ${collectEvery}`);
    }
});

for (const [name, source] of Object.entries({
  'fills and stops': (now) => ({ rate: now < 16 ? 4 : 0 }),
  'turns over': () => ({ rate: 3, life: 12 }),
  'fills ever more slowly': (now) => ({ rate: 6 * Math.exp(-now / 12) }),
  'is flushed now and then': (now) => ({ rate: 2, life: 20 - (now % 20) }),
}))
  test(`a cache that ${name} is no leak`, () => {
    for (const seed of SEEDS)
      for (const collectEvery of [3, 27, 200]) {
        const { makers } = simulate([(now) => ({ ...source(now), stack: under('cache') })], {
          readings: 500,
          collectEvery,
          seed,
        });
        assert.deepEqual(makers, [], `seed ${seed}, every ${collectEvery}`);
      }
  });

test("a stack that shrinks to Node's timers keeps the user's name, and not a cache's", () => {
  for (const seed of SEEDS) {
    const leak = (now) => ({ rate: 1.5, stack: now < 8 ? under('remember') : TIMERS });
    const cache = (now) => ({ rate: now < 9 ? 3 : 0, size: 900, stack: under('warmUp') });
    assert.deepEqual(simulate([leak, cache], { readings: 300, seed }).makers, ['remember']);
  }
});

test('a callee is named though its objects changed in size, and its caller had a sample before', () => {
  const early = (now) => ({ rate: now === 1 ? 0.5 : 0, size: 9000, stack: under('handle') });
  const leak = (now) =>
    now < 8
      ? { rate: 2, stack: [frame('remember'), ...under('handle')] }
      : { rate: 2, size: 96, stack: under('handle') };
  for (const seed of SEEDS)
    assert.deepEqual(simulate([early, leak], { readings: 200, seed }).makers, ['remember']);
});

test('a function that is inlined in stages keeps its name', () => {
  const frames = [frame('remember'), frame('step'), ...under('handle')];
  const leak = (now) => ({
    rate: 3,
    size: now < 8 ? 64 : 96,
    stack: frames.slice(now < 8 ? 0 : now < 10 ? 1 : 2),
  });
  for (const seed of SEEDS)
    assert.deepEqual(simulate([leak], { readings: 200, seed }).makers, ['remember']);
});

test('a function and its callee are one cause, which is told again if its rate triples', () => {
  const rate = (now) => (now < 300 ? 1 : 10);
  const { findings } = simulate(
    [
      (now) => ({ rate: rate(now), stack: under('remember') }),
      (now) => ({ rate: rate(now), stack: [frame('copy'), ...under('remember')] }),
    ],
    { readings: 600 },
  );
  assert.deepEqual(
    findings.map(({ isWorse, now }) => [isWorse, now > 300]),
    [
      [false, false],
      [true, true],
    ],
  );
});

test('arrays that only grow are found, though their storage is always young', () => {
  const store = (now) => ({
    rate: now % 10 ? 0 : 12,
    life: 10,
    size: now * 1e5,
    bytes: now * 1e5,
    stack: under('append'),
  });
  assert.deepEqual(simulate([store], { readings: 200, collectEvery: 7 }).makers.slice(0, 1), [
    'append',
  ]);
});

test('a slow leak is found, and what the watcher keeps stays bounded', () => {
  const { makers, detector, bars } = simulate(
    [churn, () => ({ rate: 0.002, stack: under('drip') })],
    { readings: 60_000 },
  );
  assert.deepEqual(makers, ['drip']);
  const timeline = bars.timeline(detector.ledger, false);
  assert.ok(detector.ledger.checkpoints.length <= 32 && detector.ledger.samples.size < 300);
  assert.ok(timeline.length > 100 && timeline.length <= 240);
  assert.equal(
    timeline.reduce((total, bar) => total + bar.allocatedBytes, 0),
    59_999e8,
  );
});
