'use strict';
// The judge on looks that are written out here, for programs that nobody drives.
const assert = require('node:assert/strict');
const { describe, test } = require('node:test');
const { findMembers } = require('../lib/observe/members.js');
const { liveParts } = require('../lib/observe/readings.js');
const { withIds } = require('../lib/observe/tracks.js');
const { followedTerms } = require('../lib/schedule/followed.js');
const { storedTerms } = require('../lib/schedule/stored.js');
const { Suspicion } = require('../lib/schedule/watched.js');
const { plainLevel } = require('../lib/verdict/holders.js');
const { judgeParts } = require('../lib/verdict/parts.js');
const { FOLLOWED } = require('../lib/verdict/policy.js');
const { decide } = require('../lib/verdict/verdict.js');
const { assertNear } = require('./support/assert.js');
const { simulateDiagnosis } = require('./support/simulated-looks.js');

const MB = 2 ** 20;
const holderNamed = (name) => ({
  root: { kind: 'variable', name },
  segments: [],
  container: 'Map',
});

// One holder's megabytes, or its figures, at each look.
function decideOn(levels, termsOf, { ats = [...levels.keys()], ...ofLook } = {}) {
  const looks = levels.map((one, number) => {
    const level = typeof one === 'number' ? plainLevel(one * MB) : { ...plainLevel(0), ...one };
    const moment = { number, at: ats[number], ms: 1000 * ats[number], work: number };
    return {
      ...moment,
      totalBytes: 50 * MB + level.bytes,
      externalBytes: 0,
      levels: new Map([[0, level]]),
      ...ofLook,
    };
  });
  const row = { holder: holderNamed('rows'), bytesDelta: 0, externalBytesDelta: 0 };
  return decide(
    { looks, holders: [{ id: 0, row, span: 1, claims: [] }], parts: [], heapRoomBytes: Infinity },
    termsOf(looks),
  );
}

describe('in a running process', () => {
  const program = {
    seed: 1,
    container: 'Array',
    removal: 'none',
    missed: 1,
    every: 1,
    words: 30,
    perSecond: 500,
    load: 'even',
    ageMs: 5000,
    hasBystanders: true,
  };
  const sound = { ...program, removal: 'done', missed: 0, lifetimeMs: 1500 };

  test('a leak whose code never takes anything out is sure long before the time is up', () => {
    const { second, grounds } = simulateDiagnosis(program, { seconds: 3600 });
    assert.deepEqual([second <= 40, grounds.mayBeCache], [true, false]);
  });

  test('a leak in bursts is never clean once a burst was seen, and the time is not cut short', () => {
    for (const seconds of [15, 25, 40, 55])
      for (const ageMs of [1000, 6000, 12_000]) {
        const { verdict, second } = simulateDiagnosis({ ...program, every: 500 * seconds, ageMs });
        assert.ok(
          verdict === 'leak' || (verdict === 'inconclusive' && second > 110),
          `${seconds} s, ${ageMs} ms`,
        );
      }
  });

  test('a rising load is clean, however fast the holder grows', () => {
    const { verdict, excused } = simulateDiagnosis({
      ...sound,
      isHidden: true,
      load: 'rising',
      words: 2000,
    });
    assert.deepEqual([verdict, excused[0].because.code], ['clean', 'turnsOver']);
  });

  test('a memo over a finite set of keys is clean, with an estimate of its ceiling', () => {
    const { verdict, excused } = simulateDiagnosis({
      ...sound,
      container: 'Map',
      removal: 'keys',
      count: 30_000,
    });
    assert.deepEqual([verdict, excused[0].because.code], ['clean', 'filling']);
    assertNear(excused[0].because.ceilingBytes, 30_000 * 364, MB);
  });

  test('a lifetime of minutes has a ceiling at the pace of the process', () => {
    const [{ because }] = simulateDiagnosis({
      ...sound,
      removal: 'timer',
      lifetimeMs: 300_000,
    }).excused;
    assert.deepEqual([because.code, because.isTested], ['expires', false]);
    assertNear(because.ceilingBytes, 300 * 500 * 344, MB);
  });

  function decideOnOutside(figuresAt, isRead = () => true) {
    const readings = Array.from({ length: 120 }, (_, at) => at)
      .filter(isRead)
      .map((at) => ({
        at,
        native: 0,
        fragmentation: 0,
        unexplained: 0,
        collections: Math.floor(at / 10),
        ...figuresAt(at),
      }));
    return simulateDiagnosis(sound, {
      partsUntil: (second) => liveParts(readings.filter(({ at }) => at <= second)),
    });
  }
  const verdictOnNative = (nativeAt, isRead) =>
    decideOnOutside((at) => ({ native: nativeAt(at) }), isRead).verdict;

  test('native memory is no leak until a collection has passed over it', () =>
    assert.equal(
      decideOnOutside((at) => ({ native: at * MB, collections: 0 })).verdict,
      'inconclusive',
    ));

  test('fragmentation is told of and is no leak, unless it is what collections have freed', () => {
    const growthWith = (freed) => {
      const { verdict, growth } = decideOnOutside((at) => ({ fragmentation: at * MB, freed }));
      return [verdict, growth];
    };
    assert.deepEqual(growthWith(undefined), ['clean', [{ name: 'fragmentation', rate: MB }]]);
    assert.deepEqual(growthWith({ mallocBytes: 90 * MB }), ['clean', []]);
  });

  test('sockets that pile up are a leak, and those that come and go are not', () => {
    const leaksOf = (socketsAt) =>
      decideOnOutside((at) => ({ resources: { sockets: socketsAt(at) } })).partLeaks;
    assert.deepEqual(
      leaksOf((at) => 2 * at),
      [{ name: 'sockets', rate: 2 }],
    );
    assert.deepEqual(
      leaksOf((at) => 100 + 90 * Math.sin(at / 3)),
      [],
    );
  });

  test('native memory is judged by its lowest points, however long a look keeps it unread', () => {
    const garbage = (at) => (at % 10) * 5 * MB;
    for (const isRead of [() => true, (at) => at < 30 || at >= 40])
      assert.deepEqual(
        [0, 100_000, MB].map((rate) => verdictOnNative((at) => rate * at + garbage(at), isRead)),
        ['clean', 'inconclusive', 'leak'],
      );
  });

  test('native garbage is no leak, even where the readings meet it higher each time', () => {
    const garbage = [40, 5, 38, 6, 9, 12, 30, 15, 18, 21, 24, 27];
    const partsWith = (leakMb) => {
      const levels = garbage.map((megabytes, at) => (megabytes + leakMb * at) * MB);
      const reading = { fragmentation: 0, unexplained: 0 };
      const readingsOf = (more) =>
        levels.map((native, at) => ({ ...reading, at, native, collections: at, ...more }));
      const stacks = [{ kind: 'malloc', nativeStack: [], levels, samples: 0 }];
      const series = { at: [...levels.keys()], stacks };
      return [{}, { native: 0, isMallocSilent: true }].flatMap((more) =>
        judgeParts(liveParts(readingsOf(more), { series }), []).leaks.map(({ name }) => name),
      );
    };
    assert.deepEqual([partsWith(0), partsWith(20)], [[], ['native', 'mapped']]);
  });

  test('mappings count from the same growth on as malloc does', () => {
    const at = [...Array(8).keys()];
    const leaksWith = (megabytes) => {
      const levels = at.map((second) => second * megabytes * MB);
      const reading = { native: 0, fragmentation: 0 };
      const readings = levels.map((unexplained, at) => ({
        ...reading,
        at,
        unexplained,
        collections: at,
      }));
      const series = { at, stacks: [{ kind: 'mapping', nativeStack: [], levels, samples: 0 }] };
      const parts = liveParts(readings, { series, factor: FOLLOWED.warmUpFactor });
      return judgeParts(parts, []).leaks.map(({ name }) => name);
    };
    assert.deepEqual([leaksWith(4), leaksWith(5)], [[], ['mapped']]);
  });

  test('native memory that climbs in rare steps is not clean, unless that has ended', () => {
    assert.notEqual(
      verdictOnNative((at) => Math.floor(at / 35) * 20 * MB),
      'clean',
    );
    assert.equal(
      verdictOnNative((at) => Math.min(at, 30) * MB),
      'clean',
    );
  });
});

describe('in a series of snapshots without shared ids', () => {
  const verdictOn = (levels, how) =>
    decideOn(levels, (looks) => storedTerms(looks, 0), how).verdict;
  for (const [megabytes, expected] of [
    [[10, 20, 30], 'leak'],
    [[10, 11, 12, 13], 'leak'],
    [[0, 50, 52, 54, 56], 'leak'],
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
      assert.equal(verdictOn(megabytes), expected));

  test("one great step of a Map's table does not hide its entries' steady growth", () => {
    const levels = [14, 14, 28, 28].map((table, at) => ({
      bytes: (50 + 2 * at + table) * MB,
      storeBytes: table * MB,
    }));
    assert.equal(verdictOn(levels), 'leak');
  });

  test('a leak follows the clock or the count of the files', () => {
    const ats = [0, 600, 4000, 4300];
    for (const levels of [ats.map((at) => at / 100), [1, 2, 3, 4]])
      assert.equal(verdictOn(levels, { ats }), 'leak');
  });
});

describe("over a job's whole life", () => {
  const FEW = [0, 0.2, 0.6, 1.8, 4];
  const MANY = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9];
  const renewed = (megabytes) =>
    megabytes.map((one, number) => ({
      bytes: one * MB,
      cohorts: [[number, Math.round(2 * one)]],
      grainBytes: MB / 2,
    }));
  for (const [what, verdict, ats, levels, isFatal] of [
    ['even growth, seen a few times', 'leak', FEW, [0, 2, 6, 18, 40]],
    ['growth in its second half', 'leak', MANY, [0, 5, 5, 5, 5, 15, 25, 35, 45, 55]],
    ['a table that is loaded first', 'clean', FEW, [0, 2, 11, 15, 15]],
    ['batches', 'clean', MANY, [0, 20, 5, 25, 10, 2, 8, 14, 20, 26]],
    [
      'batches that are caught ever fuller',
      'clean',
      [0, 0.2, 0.8, 2.3],
      renewed([0, 1.3, 2.7, 5.2]),
    ],
    ['one late rise', 'inconclusive', MANY, [0, 1, 1, 1, 1, 1, 1, 1, 1, 200]],
    ['one late rise, to the heap limit', 'leak', MANY, [0, 1, 1, 1, 1, 1, 1, 1, 1, 200], true],
  ])
    test(`${what}: ${verdict}`, () => {
      const termsOf = (looks) =>
        followedTerms(looks.at(-1), { lifeMs: 9000, commandMs: 9000, isFatal });
      const ofLook = typeof levels[0] === 'number' ? {} : { cohortsSince: 0 };
      assert.equal(decideOn(levels, termsOf, { ats, ...ofLook }).verdict, verdict);
    });

  test('a single rise that is let pass is within what the report says it could have missed', () => {
    const termsOf = (looks) => followedTerms(looks.at(-1), { lifeMs: 4000, commandMs: 4000 });
    const { verdict, detectableRate } = decideOn([0, 0, 0, 0, 18], termsOf, {
      ats: [0, 0.4, 1.2, 3.2, 4],
    });
    assert.deepEqual([verdict, 4 * detectableRate >= 18 * MB], ['clean', true]);
  });
});

test('a holder is followed through a change of its path, or of its name', () => {
  const named = (key, name, bytes, id) => ({
    key,
    holder: holderNamed(name),
    script: '',
    bytes,
    storeBytes: 0,
    externalBytes: 0,
    samplesByAge: [],
    id,
  });
  const idsOf = (earlier, later) => withIds(earlier, later, () => 'new').map(({ id }) => id);
  const earlier = [
    named('a', 't', 900, 1),
    named('b', 't', 100, 2),
    named('c', 'store', 500, 3),
    named('d', 'gone', 9, 4),
  ];
  const later = [
    named('x', 't', 950),
    named('z', 'exported', 520),
    named('y', 't', 110),
    named('w', 'new', 50),
  ];
  assert.deepEqual(idsOf(earlier, later), [1, 3, 2, 'new']);
  const list = { ...named('f', 'list', 1000, 5), samplesByAge: [[1, 20]] };
  for (const [why, has, id] of [
    ['its old entries', { samplesByAge: [[2, 20]] }, 5],
    ['only new entries', { samplesByAge: [[0, 20]] }, 'new'],
    ['numbers', { samplesByAge: [[2, 1]], storeBytes: 1000 }, 'new'],
    ['Buffers', { samplesByAge: [[2, 20]], externalBytes: 900 }, 'new'],
  ])
    assert.deepEqual(idsOf([list], [{ ...named('u', 'other', 1000), ...has }]), [id], why);
  const owner = named('e', 'fs', 900, 6);
  const segments = [{ kind: 'property', name: 'open' }];
  const chain = {
    ...named('v', 'fs', 2000),
    holder: { ...owner.holder, segments, container: 'Function' },
  };
  assert.deepEqual(idsOf([owner], [chain]), [6], 'a chain is known for one late');
  const ofClass = (name, ...rest) => ({
    ...named(name, name, ...rest),
    holder: { root: { kind: 'object', name }, segments: [], container: name },
  });
  assert.deepEqual(
    idsOf([ofClass('Generator', 100, 8)], [ofClass('Map', 400)]),
    [8],
    'an async function has gone on',
  );
});

describe("variables that a container's entries lead to", () => {
  const LOOKS = [0, 1, 2, 3, 4, 5];
  const within = (key, levels) => ({ key, within: 'listeners', levels });
  const tables = [1, 2, 3].map((first) =>
    within(
      `table${first}`,
      LOOKS.map((look) => (look < first ? undefined : { bytes: 5 * MB, entries: 0 })),
    ),
  );
  const cache = within(
    'cache',
    LOOKS.map((look) => ({ bytes: 9 * MB * (look + 1), entries: 0 })),
  );
  const membersWith = (entriesAt) => {
    const listeners = {
      key: 'listeners',
      levels: LOOKS.map((look) => ({ bytes: 1000, entries: entriesAt(look) })),
    };
    return findMembers(
      [listeners, cache, ...tables],
      ({ levels }) => levels,
      () => false,
    ).get(listeners);
  };

  test("are the container's if entries keep coming, unless they grow by themselves", () =>
    assert.deepEqual(
      membersWith((look) => look + 1),
      tables,
    ));

  test('are not if the entries were always there', () => {
    assert.equal(
      membersWith(() => 6),
      undefined,
    );
    assert.equal(
      membersWith((look) => 6 - (look % 2)),
      undefined,
    );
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
