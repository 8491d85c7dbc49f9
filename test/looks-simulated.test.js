'use strict';
// The rules for a program that nobody drives, on simulated ones.
const assert = require('node:assert/strict');
const { describe, test } = require('node:test');
const { followTracks } = require('../lib/verdict/tracks.js');
const { Suspicion } = require('../lib/watch/suspicion.js');
const { assertNear } = require('./support/assert.js');
const {
  holderNamed,
  simulateDiagnosis,
  simulateJob,
  simulateSeries,
} = require('./support/simulated-looks.js');

const [KB, MB] = [2 ** 10, 2 ** 20];
const SEEDS = Array.from({ length: Number(process.env.SEEDS ?? 20) }, (_, at) => at + 1);
const namesOf = ({ leaks }) => leaks.map(({ row }) => row.holder.root.name);
const jitter = (random) => 0.5 + random();

const TRAFFIC = {
  even: () => 1,
  noisy: (_, random) => 2 * random(),
  'in waves': (second) => 1 + 0.9 * Math.sin(second / 9),
};
/** What every server has. */
const USUAL = {
  requests: (_, load, random) => ({ bytes: 2 * MB * load * random(), live: 1 }),
  sockets: (_, load, random) => ({ bytes: 40 * KB * load * jitter(random), live: 5 }),
  pages: (_, __, random) => ({ bytes: 400 * KB * (0.98 + 0.04 * random()), live: 200 }),
};

describe('in a running process', () => {
  for (const [shape, traffic] of Object.entries(TRAFFIC)) {
    test(`a leak of any size is found alone and in time, with traffic that is ${shape}`, () => {
      for (const rate of [4 * KB, 30 * KB, 300 * KB, 5 * MB])
        for (const seed of SEEDS) {
          const holders = { ...USUAL, leak: (_, load) => ({ bytes: rate * load }) };
          const found = simulateDiagnosis(holders, { seed, traffic });
          assert.deepEqual(namesOf(found), ['leak'], `${rate} B a second, seed ${seed}`);
          assertNear(found.rate, rate, 0.5 * rate);
          assert.ok(found.second <= 90, `${found.second} s for ${rate} B a second, seed ${seed}`);
        }
    });

    test(`a healthy one never leaks, with traffic that is ${shape}`, () => {
      const verdicts = SEEDS.map((seed) => simulateDiagnosis(USUAL, { seed, traffic }).verdict);
      assert.deepEqual(new Set(verdicts), new Set(['clean']));
    });
  }

  test('a leak whose code never takes anything out is sure long before the time is up', () => {
    const holders = { ...USUAL, leak: () => ({ bytes: 300 * KB }) };
    const { second, grounds } = simulateDiagnosis(holders, {
      seed: 1,
      seconds: 3600,
      onlyGains: ['leak'],
    });
    assert.ok(second <= 40, `${second} s`);
    assert.equal(grounds.mayBeCache, false);
  });

  for (const [name, holder] of Object.entries({
    'fills and stops': (second) => ({ bytes: second >= 0 && second < 50 ? 500 * KB : 0 }),
    'starts to fill, with entries that live a minute': (second) => ({
      bytes: second < 0 ? 0 : 500 * KB,
      live: 60,
    }),
    'fills ever more slowly': (second) => ({ bytes: second < 0 ? 0 : MB * Math.exp(-second / 25) }),
    'is flushed every 45 seconds': (second) => ({
      bytes: 300 * KB,
      live: 45 - ((second + 900) % 45),
    }),
    'is loaded once': (second) => ({ bytes: second === 40 ? 20 * MB : 0 }),
  }))
    test(`a cache that ${name} is no leak`, () => {
      for (const seed of SEEDS)
        assert.deepEqual(
          namesOf(simulateDiagnosis({ ...USUAL, holder }, { seed })),
          [],
          `seed ${seed}`,
        );
    });

  for (const [name, holder] of Object.entries({
    'is rare and large': (second) => ({ bytes: second % 25 === 0 ? 2 * MB : 0 }),
    'starts late': (second) => ({ bytes: second < 30 ? 0 : 100 * KB }),
    'lies under a cache that fills': (second) => ({
      bytes: second >= 0 && second < 40 ? 2 * MB : 50 * KB,
    }),
    'is among entries that go': (_, load) => [{ bytes: MB * load, live: 3 }, { bytes: 50 * KB }],
    'is among entries that stay long': () => [{ bytes: 300 * KB, live: 200 }, { bytes: 30 * KB }],
  }))
    test(`a leak that ${name} is never clean`, () => {
      for (const seed of SEEDS)
        assert.notEqual(
          simulateDiagnosis({ ...USUAL, holder }, { seed }).verdict,
          'clean',
          `seed ${seed}`,
        );
    });

  const decideOnOutside = (figuresAt, isRead = () => true) => {
    const outside = Array.from({ length: 120 }, (_, at) => at)
      .filter(isRead)
      .map((at) => ({
        at,
        native: 0,
        fragmentation: 0,
        unexplained: 0,
        collections: Math.floor(at / 10),
        ...figuresAt(at),
      }));
    return simulateDiagnosis(USUAL, { seed: 1, outside });
  };
  const verdictOnNative = (nativeAt, isRead) =>
    decideOnOutside((at) => ({ native: nativeAt(at) }), isRead).verdict;

  test('native memory is no leak until a collection has passed over it', () => {
    assert.equal(
      decideOnOutside((at) => ({ native: at * MB, collections: 0 })).verdict,
      'inconclusive',
    );
  });

  test('what collections free is told as that, and not as fragmentation', () => {
    const fragmentationAt = (at) => at * MB;
    const freed = decideOnOutside((at) => ({
      native: (at % 10) * 10 * MB,
      fragmentation: fragmentationAt(at),
    }));
    assert.deepEqual(
      [freed.verdict, freed.uncollectedBytes, freed.partRates.fragmentation],
      ['clean', 90 * MB, 0],
    );
    assert.equal(
      decideOnOutside((at) => ({ fragmentation: fragmentationAt(at) })).partRates.fragmentation,
      MB,
    );
  });

  test('sockets that pile up are a leak, and those that come and go are not', () => {
    const leaksOf = (socketsAt) =>
      decideOnOutside((at) => ({ resources: { sockets: socketsAt(at) } })).resourceLeaks;
    assert.deepEqual(
      leaksOf((at) => 2 * at),
      [{ resource: 'sockets', rate: 2, status: 'leak' }],
    );
    assert.deepEqual(
      leaksOf((at) => 100 + 90 * Math.sin(at / 3)),
      [],
    );
  });

  test('native memory is judged by its lowest points, however long a look keeps it unread', () => {
    const garbage = (at) => (at % 10) * 5 * MB;
    for (const isRead of [() => true, (at) => at < 30 || at >= 60])
      assert.deepEqual(
        [0, 100 * KB, MB].map((rate) => verdictOnNative((at) => rate * at + garbage(at), isRead)),
        ['clean', 'inconclusive', 'leak'],
      );
  });

  test('native memory that climbs in rare steps is not clean, unless that has ended', () => {
    assert.equal(
      verdictOnNative((at) => Math.floor(at / 35) * 20 * MB),
      'inconclusive',
    );
    assert.equal(
      verdictOnNative((at) => Math.min(at, 30) * MB),
      'clean',
    );
  });

  test('the garbage that stale words on the stack lead to is no growth', () => {
    const stale = (second) => ({ bytes: second > 0 && second % 20 === 0 ? 30 * KB : 0 });
    const verdictOf = (name) => simulateDiagnosis({ ...USUAL, [name]: stale }, { seed: 1 }).verdict;
    assert.equal(verdictOf('(Stack roots)'), 'clean');
    assert.notEqual(verdictOf('rare'), 'clean');
  });
});

describe('in a series of snapshots', () => {
  for (const [megabytes, expected] of [
    [[10, 20, 30], 'leak'],
    [[10, 11, 12, 13], 'leak'],
    [[0, 50, 52, 54], 'leak'],
    [[900, 901, 902, 903, 904, 905], 'leak'],
    [[10, 19, 33, 40, 54, 60], 'leak'],
    [[10, 10, 10], 'clean'],
    [[10, 30, 30], 'clean'],
    [[10, 20, 30, 30], 'clean'],
    [[10, 20, 30, 40, 50, 50], 'clean'],
    [[50, 75, 87, 93], 'clean'],
    [[10, 30, 12, 28], 'clean'],
    [[30, 5, 15, 25], 'clean'],
    [[100, 100.5, 101], 'inconclusive'],
    [[10, 10, 10, 30], 'inconclusive'],
    [[10, 30, 38], 'inconclusive'],
  ])
    test(`${megabytes.join(', ')} MB is ${expected}`, () =>
      assert.equal(simulateSeries({ holder: megabytes }).verdict, expected));

  test("one great step of a Map's table does not hide its entries' steady growth", () => {
    const holder = [14, 14, 28, 28].map((table, at) => ({
      bytes: (50 + 2 * at + table) * MB,
      storeBytes: table * MB,
    }));
    assert.equal(simulateSeries({ holder }).verdict, 'leak');
  });

  test('a leak follows the clock or the count of the files', () => {
    const ats = [0, 600, 4000, 4300];
    for (const holder of [ats.map((at) => at / 100), [1, 2, 3, 4]])
      assert.equal(simulateSeries({ holder }, { ats }).verdict, 'leak');
  });
});

describe("over a job's whole life", () => {
  const FEW = [0, 0.2, 0.6, 1.8, 4];
  const BRIEF_END = [0, 0.4, 1.2, 3.2, 4];
  const MANY = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9];
  for (const [what, verdict, ats, megabytes, how] of [
    ['even growth, seen a few times', 'leak', FEW, [0, 2, 6, 18, 40]],
    ['growth in its second half', 'leak', MANY, [0, 5, 5, 5, 5, 15, 25, 35, 45, 55]],
    ['a table that is loaded first', 'clean', FEW, [0, 2, 11, 15, 15]],
    ['batches', 'clean', MANY, [0, 20, 5, 25, 10, 2, 8, 14, 20, 26]],
    [
      'batches that are caught ever fuller',
      'clean',
      [0, 0.2, 0.8, 2.3],
      [0, 1.3, 2.7, 5.2],
      { isRenewed: true },
    ],
    ['a table that is loaded last', 'clean', BRIEF_END, [0, 0, 0, 0, 18]],
    ['a rise with no look in it, in half of the life', 'inconclusive', FEW, [0, 0, 0, 0, 18]],
    ['the same in place of other work', 'clean', FEW, [0, 0, 0, 0, 18], { totalBytes: 70 * MB }],
    [
      'a rise that a killed thread was last seen in',
      'inconclusive',
      BRIEF_END,
      [0, 0, 0, 0, 18],
      { isCutShort: true },
    ],
    ['one late rise', 'inconclusive', MANY, [0, 1, 1, 1, 1, 1, 1, 1, 1, 200]],
    [
      'one late rise, to the heap limit',
      'leak',
      MANY,
      [0, 1, 1, 1, 1, 1, 1, 1, 1, 200],
      { ending: 'limit' },
    ],
  ])
    test(`${what}: ${verdict}`, () =>
      assert.equal(simulateJob(ats, megabytes, how).verdict, verdict));
});

test('a holder is followed through a change of its path, or of its name', () => {
  const holding = (key, name, bytes, track) => ({
    key,
    holder: holderNamed(name),
    script: '',
    bytes,
    track,
  });
  const earlier = [
    holding('a', 't', 900, 1),
    holding('b', 't', 100, 2),
    holding('c', 'store', 500, 3),
    holding('d', 'gone', 9, 4),
  ];
  const later = [
    holding('x', 't', 950),
    holding('z', 'exported', 520),
    holding('y', 't', 110),
    holding('w', 'new', 50),
  ];
  assert.deepEqual(
    followTracks(earlier, later, () => 5).map(({ track }) => track),
    [1, 3, 2, 5],
  );
  const owner = holding('e', 'fs', 900, 6);
  const segments = [{ kind: 'property', name: 'open' }];
  const chain = {
    ...holding('v', 'fs', 2000),
    holder: { ...owner.holder, segments, container: 'Function' },
  };
  assert.equal(
    followTracks([owner], [chain], () => 7)[0].track,
    6,
    'a chain is known for one late',
  );
  const ofClass = (name, ...rest) => ({
    ...holding(name, name, ...rest),
    holder: { root: { kind: 'object', name }, segments: [], container: name },
  });
  assert.equal(
    followTracks([ofClass('Generator', 100, 8)], [ofClass('Map', 400)], () => 9)[0].track,
    8,
    'an async function has gone on',
  );
});

describe("variables that a container's entries lead to", () => {
  const LOOKS = [0, 1, 2, 3, 4, 5];
  const tableFrom = (first) =>
    LOOKS.map((look) => ({ bytes: look < first ? 0 : 5 * MB, within: 'listeners' }));
  const decide = (entriesAt, others) =>
    simulateSeries({
      listeners: LOOKS.map((look) => ({ bytes: KB, entries: entriesAt(look) })),
      ...Object.fromEntries(LOOKS.map((first) => [`table${first}`, tableFrom(first)])),
      ...others,
    });

  test("are the container's leak if entries keep coming", () => {
    const found = decide((look) => look + 1);
    assert.deepEqual([namesOf(found), found.excused], [['listeners'], []]);
    assertNear(found.rate, 5 * MB, KB);
  });

  test('are not if the entries were always there', () => {
    assert.deepEqual(namesOf(decide(() => 6)), []);
    assert.deepEqual(namesOf(decide((look) => 6 - (look % 2))), []);
  });

  test('stay holders of their own if they grow, however large they were', () => {
    for (const start of [9 * MB, 600 * MB]) {
      const cache = LOOKS.map((look) => ({ bytes: start + 9 * MB * look, within: 'listeners' }));
      assert.deepEqual(namesOf(decide((look) => look + 1, { cache })), ['cache', 'listeners']);
    }
  });
});

describe("the watcher's suspicion", () => {
  const censusesIn = (readings, bytesAt) => {
    const suspicion = new Suspicion();
    return Array.from({ length: readings }, (_, at) => at).filter(
      (at) => suspicion.read(bytesAt(at)) && !suspicion.noteCensus({ took: 0 }),
    );
  };
  const sawtooth = (at) => (100 + 3 * (at % 50)) * MB;

  test('is never raised by flat memory, and ends once a sawtooth has been seen', () => {
    assert.deepEqual(
      censusesIn(5000, () => 100 * MB),
      [],
    );
    const censuses = censusesIn(5000, sawtooth);
    assert.ok(censuses.length > 0 && censuses.length <= 4, censuses.join());
  });

  test('is raised by growth that starts late, even under an early peak', () => {
    const bytesAt = (at) => (at < 30 ? 2000 * MB : sawtooth(at) + Math.max(0, at - 3000) * MB);
    const [first] = censusesIn(4000, bytesAt).filter((at) => at > 1000);
    assert.ok(first > 3000 && first <= 3050, String(first));
  });
});
