'use strict';
// What heap.waste() claims, against what a real process saves when it follows the advice.
const assert = require('node:assert/strict');
const path = require('node:path');
const { describe, test } = require('node:test');
const { open } = require('heapline');
const { assertNear, coded } = require('./support/assert.js');
const { cli, hasWalker } = require('./support/process.js');
const { sweep } = require('./support/sweep.js');
const { REDACTING_WRITERS, WRITERS, runProgram, wasteIn } = require('./support/waste.js');

const WITH_EXPOSED = [...WRITERS, 'exposed'];
const pick = (row, like) => Object.fromEntries(Object.keys(like).map((key) => [key, row[key]]));
const titleOf = (program, options) => `${program} ${JSON.stringify(options)}`;
// Older versions of Node write no size for a text that is outside the heap.
const hasExternalSizes = Number(process.versions.node.split('.')[0]) >= 24;

// Each snapshot must have one row, with the measured saving, and the fixed program must have none.
async function checkSaving(program, options, expected, writers = WRITERS) {
  const wasteful = await runProgram(program, options, writers);
  const fixed = await runProgram(program, { ...options, isFixed: true }, [writers[0]]);
  const savedBytes = wasteful.keptBytes - fixed.keptBytes;
  const rows = [];
  for (const file of wasteful.snapshots) {
    const found = await wasteIn(file);
    assert.deepEqual(
      found.map((row) => pick(row, expected)),
      [expected],
      file,
    );
    const tolerance = (found[0].kind === 'duplicateModule' ? 0.1 : 0.05) * savedBytes;
    assertNear(found[0].wastedBytes, savedBytes, tolerance, `the saving in ${file}`);
    rows.push(found[0]);
  }
  assert.deepEqual(await wasteIn(fixed.snapshots[0]), []);
  return { rows, folder: wasteful.folder };
}

function testSavings(common, cases) {
  for (const [name, options, expected, writers] of sweep(cases)) {
    test(titleOf(name, options), () =>
      checkSaving(`data.${name}`, options, { ...common, ...expected }, writers),
    );
  }
}

describe('sharing equal strings saves what is claimed', () => {
  const field = (count, texts, length, letter) => [
    'repeatedField',
    { count, texts, length, letter },
    { holder: 'orders[*].status', count: count - texts },
  ];
  testSavings({ kind: 'duplicateStrings', cause: 'equalText', accuracy: 'exact' }, [
    field(50_000, 1, 3),
    field(20_000, 5, 40),
    field(20_000, 5000, 40, 'ж'),
    field(20_000, 10_000, 200),
    field(4000, 3, 200, '😀'),
    field(2000, 3, 1023),
    ['repeatedInJson', { count: 20_000 }, { holder: 'visits[*].agent', count: 19_993 }],
    ['repeatedInMap', { count: 20_000 }, { holder: 'roleOfUser', count: 19_997 }],
    ['repeatedInList', { count: 20_000 }, { holder: 'lastEvent.before.topic' }],
    ['repeatedInManyFields', { count: 1000, fields: 30 }, { holder: 'records[*]', count: 29_970 }],
    ['repeatedConcatenation', { count: 20_000 }, { holder: 'links[*].url', count: 19_995 }],
  ]);
});

describe('strings that the file does not show whole give only an upper bound', () => {
  const template = { cause: 'equalStart', holder: 'tenants[*].template' };
  const external = { count: 4, length: 2e6, encoding: 'latin1' };
  testSavings({ kind: 'duplicateStrings', accuracy: 'atMost' }, [
    ['repeatedField', { count: 2000, texts: 3, length: 1024 }, { cause: 'equalStart' }],
    ['repeatedDocument', { count: 50, length: 50_000 }, { ...template, count: 49 }],
    ['repeatedDocument', { count: 100, length: 20_000 }, template, REDACTING_WRITERS],
    ['repeatedInJson', { count: 20_000 }, { cause: 'equalStandIn' }, REDACTING_WRITERS],
    ...(hasExternalSizes ? [['repeatedDocument', external, template]] : []),
  ]);
});

describe('copying slices saves what is claimed', () => {
  const ids = (count) => ({ holder: 'requestIds', count });
  const external = { count: 3, length: 2e6, encoding: 'latin1' };
  testSavings({ kind: 'slicedStrings', cause: 'slices', accuracy: 'atMost' }, [
    ['sliceOfBody', { count: 2000, length: 1100 }, ids(2000)],
    ['sliceOfBody', { count: 1, length: 900_000 }, ids(1)],
    ['sliceOfBody', { count: 50, length: 40_000 }, ids(50), REDACTING_WRITERS],
    [
      'matchesInPage',
      { count: 100, length: 30_000 },
      { holder: 'articles[*].title', alsoHeldBy: ['articles[*].author'] },
    ],
    ...(hasExternalSizes ? [['sliceOfBody', external, ids(3)]] : []),
  ]);
});

describe('giving up unused room saves what is claimed', () => {
  const tail = { cause: 'unusedTail', accuracy: 'atMost' };
  const seats = { cause: 'placeholders', holder: 'seats', entries: 1000, capacity: 300_000 };
  const byYear = { cause: 'integerKeys', accuracy: 'atMost', holder: 'accounts[*].byYear' };
  const seen = { cause: 'collectedKeys', holder: 'seen' };
  testSavings({ kind: 'oversizedStore' }, [
    ['preallocated', { count: 1, capacity: 300_000, used: 100 }, { ...tail, entries: 100 }],
    [
      'preallocated',
      { count: 300, capacity: 1000, used: 10 },
      { ...tail, holder: 'batches[*].items', entries: 3000, capacity: 300_000 },
    ],
    ['mostlyNull', { capacity: 300_000, used: 1000, step: 1 }, seats],
    ['mostlyNull', { capacity: 300_000, used: 1000, step: 200 }, seats, WITH_EXPOSED],
    ['highIntegerKey', { count: 300, key: 900 }, byYear],
    ['highIntegerKey', { count: 2000, key: 100 }, byYear],
    ['collectedKeys', { count: 100_000, kept: 100 }, { ...seen, entries: 100 }],
    ['collectedKeys', { count: 50_000, kept: 0, type: 'WeakSet' }, { ...seen, entries: 0 }],
  ]);
});

describe('loading a module once saves what is claimed', () => {
  // The files of each row, with paths from the program's folder.
  async function checkFiles(name, options, expected, files) {
    const like = { kind: 'duplicateModule', accuracy: 'estimate', ...expected };
    const { rows, folder } = await checkSaving(`modules.${name}`, options, like, WITH_EXPOSED);
    const relative = (file) => file && path.relative(folder, file).replaceAll('\\', '/');
    for (const row of rows) {
      const found = row.files.map(({ file, version, format, timesLoaded, loadedBy }) =>
        [relative(file), version, format, timesLoaded, relative(loadedBy)]
          .filter(Boolean)
          .join(' '),
      );
      assert.deepEqual(found.sort(), files);
    }
  }

  test('two versions of a package', () =>
    checkFiles('twoVersions', { rows: 20_000 }, { cause: 'severalFolders', package: 'money' }, [
      'node_modules/money/index.js 2.0.0 commonjs 1 app.js',
      'node_modules/shop/node_modules/money/index.js 1.4.0 commonjs 1 node_modules/shop/index.js',
    ]));

  test("two versions in pnpm's folders", async () => {
    const expected = { cause: 'severalFolders', package: '@shop/money' };
    const { rows } = await checkSaving('modules.twoVersionsOfPnpm', { rows: 10_000 }, expected);
    for (const { files } of rows)
      assert.deepEqual(files.map((one) => one.version).sort(), ['1.4.0-rc.1', '2.0.0']);
  });

  test('a package that is both imported and required', () =>
    checkFiles('twoFormats', { rows: 40_000 }, { cause: 'severalFormats', package: 'money' }, [
      'node_modules/money/dist/cjs/index.js 2.0.0 commonjs 1 app.js',
      'node_modules/money/dist/esm/index.mjs 2.0.0 module 1 cart.mjs',
    ]));

  for (const [name, rows, loads] of [
    ['rates.js', 20_000, 2],
    ['rates.js', 500, 40],
    ['rates.json', 10_000, 4],
  ]) {
    test(`${name}, deleted from require.cache and loaded ${loads} times`, () =>
      checkFiles(
        'deletedFromCache',
        { name, rows, loads },
        { cause: 'reloaded', count: loads - 1 },
        [`${name} commonjs ${loads} app.js`],
      ));
  }

  test('an ES module that is imported with a changing query', () =>
    checkFiles('importedWithQuery', { rows: 10_000, loads: 4 }, { cause: 'reloaded', count: 3 }, [
      'rates.mjs module 4',
    ]));

  const checkPackage = (name, writers) =>
    checkSaving(
      'modules.realPackage',
      { name },
      { cause: 'severalFolders', package: name },
      writers,
    );

  test('lodash in two folders', () => checkPackage('lodash'));
  // V8's generator in Node 20 takes minutes for a script of this size.
  test('typescript in two folders', { skip: !hasWalker }, () =>
    checkPackage('typescript', ['walker']),
  );
});

describe('what only looks like waste has no row', () => {
  const programs = {
    data: [
      ...['numbers', 'justGrown', 'scatteredKeys', 'distinctStrings', 'sharedString', 'shortPairs'],
      ...['sameHeader', 'sameEmojiHeader', 'everyLineKept', 'parentIsKept'],
    ],
    modules: [
      ...['wrapperOfCommonJs', 'requiredEsModule', 'sameNameOtherCode', 'factoryCalledTwice'],
      'oldCopyIsGone',
    ],
  };
  for (const [file, names] of Object.entries(programs)) {
    for (const name of names) {
      test(name, async () => {
        const writers = [...WITH_EXPOSED, REDACTING_WRITERS.at(-1)];
        const { snapshots } = await runProgram(`${file}.${name}`, { rows: 10_000 }, writers);
        for (const snapshot of snapshots) assert.deepEqual(await wasteIn(snapshot), [], snapshot);
      });
    }
  }
});

describe('where a file cannot show that a fix would save nothing, the row says what it lacks', () => {
  for (const [name, lack] of [
    ['differentEnds', /does not show the rest/],
    ['longSlices', /does not show how long a slice is/],
    ['objectsThenIntegers', /does not show small integers/],
  ]) {
    test(name, async () => {
      for (const file of (await runProgram(`data.${name}`)).snapshots) {
        const [row] = await wasteIn(file);
        assert.equal(row.accuracy, 'atMost');
        assert.match(row.problem, lack);
      }
    });
  }
});

test("the program's data counts where only Node's modules and timers lead to it", async () => {
  for (const file of (await runProgram('modules.heldThroughNode')).snapshots) {
    const names = (await wasteIn(file)).map((row) => row.holder.replace(/.*(?=exports\.)/, ''));
    assert.deepEqual(names.sort(), [
      'exportedSlots',
      'exports.slots',
      'privateSlots',
      'timerSlots',
    ]);
  }
});

test("waste in a package's variable names the package", async () => {
  const expected = { holder: 'idle', package: '@shop/pool' };
  for (const file of (await runProgram('modules.wastefulPackage')).snapshots) {
    const [row] = await wasteIn(file);
    assert.deepEqual(pick(row, expected), expected);
    assert.match(row.problem, /room for 200,000 entries, and all are null or undefined\./);
    assert.match(row.problem, /in the package @shop\/pool\./);
  }
});

test('rows come largest first, up to the limit, and a search can be cancelled', async () => {
  const { snapshots } = await runProgram('data.secrets', { secret: 'word' }, ['node']);
  const heap = await open(snapshots[0]);
  const causes = async (options) => (await heap.waste(options)).map((row) => row.cause);
  assert.deepEqual(await causes(), ['slices', 'placeholders', 'equalText']);
  assert.deepEqual(await causes({ limit: 1 }), ['slices']);
  await assert.rejects(heap.waste({ signal: AbortSignal.abort() }), coded('ABORTED'));
  heap.close();
  await assert.rejects(heap.waste(), coded('CLOSED'));
});

test('the summary has the rows as JSON, and as text in which a string stays harmless', async () => {
  const { snapshots } = await runProgram('data.secrets', { secret: '\u001b[2J' }, ['node']);
  const json = JSON.parse((await cli('summary', snapshots[0], '--json')).stdout);
  assert.deepEqual(json.waste, await wasteIn(snapshots[0]));
  const { stdout } = await cli('summary', snapshots[0]);
  assert.match(stdout, /^Waste\n {2}tokens may waste up to [\d.]+ KB in sliced strings$/m);
  assert.match(
    stdout,
    /^ {2}notes wastes [\d.]+ KB in duplicate strings\n.*\n.*"\\u001b\[2J text"/m,
  );
  assert.ok(!stdout.includes('\u001b'));
  assert.doesNotMatch((await cli('summary', snapshots[0], '--filter', 'Array')).stdout, /^Waste/m);
});

test('the summary names a reloaded file, and who holds a copy', async () => {
  const options = { rows: 10_000, loads: 4 };
  const { snapshots } = await runProgram('modules.deletedFromCache', options, ['node']);
  const { stdout } = await cli('summary', snapshots[0]);
  assert.match(stdout, /rates\.js wastes about 3\.2 MB in duplicate modules/);
  assert.match(stdout, /rates\.js \(CommonJS, 4 copies, loaded by .*app\.js\)/);
  assert.match(stdout, /A copy is held by plugins\[\*\] @\d+/);
});
