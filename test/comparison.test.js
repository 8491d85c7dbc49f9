'use strict';
// How comparisons and budgets tell functions of one name apart, and find them again after an edit.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const fc = require('fast-check');
const { checkBudget, compareProfiles, formatBudget, open } = require('heapline');
const { coded } = require('./support/assert.js');
const { cli, node, resultOf, root, scratch } = require('./support/process.js');

const MB = 2 ** 20;
const folder = scratch();
let written = 0;
process.env.CI = '';

// Each function is `{ line, mb }`, and is anonymous and called by `main` unless it says otherwise.
function fileOf(functions, script = '/srv/shop/src/render.js') {
  let id = 0;
  const call = (functionName, url, line, column, selfSize, children = []) => ({
    callFrame: { functionName, url, lineNumber: line - 1, columnNumber: column - 1 },
    selfSize,
    id: ++id,
    children,
  });
  const calls = functions.map(({ name = '', line, column = 5, mb, caller = 'main' }) =>
    call(caller, '/srv/shop/src/callers.js', 1, 1, 0, [call(name, script, line, column, mb * MB)]),
  );
  const file = path.join(folder, `${written++}.heapprofile`);
  fs.writeFileSync(file, JSON.stringify({ head: call('(root)', '', 0, 0, 0, calls), samples: [] }));
  return file;
}

const profileOf = (...args) => open(fileOf(...args));
const atLines = (megabytes, rest) =>
  Object.entries(megabytes).map(([line, mb]) => ({ line: Number(line), mb, ...rest }));
const blamed = ({ functions }) =>
  functions
    .filter((row) => row.change !== 'noise')
    .map((row) => `${row.line}: ${row.beforeBytes / MB} → ${row.afterBytes / MB}`);
const blamedBetween = async (before, after) =>
  blamed(compareProfiles(await profileOf(before), await profileOf(after)));

for (const [sentence, before, after, expected] of [
  ['the file is the same', { 3: 10, 4: 40 }, { 3: 40, 4: 40 }, ['3: 10 → 40']],
  ['two exchange their sizes', { 3: 10, 4: 40 }, { 3: 40, 4: 10 }, ['3: 10 → 40', '4: 40 → 10']],
  [
    'each has moved to the line of the next',
    { 3: 10, 4: 20, 5: 40 },
    { 4: 10, 5: 60, 6: 40 },
    ['5: 20 → 60'],
  ],
  [
    'lines were added between them',
    { 10: 10, 20: 20, 30: 40 },
    { 10: 10, 27: 20, 37: 90 },
    ['37: 40 → 90'],
  ],
  [
    'one was added above',
    { 10: 10, 20: 20, 35: 40 },
    { 10: 70, 14: 10, 24: 20, 39: 40 },
    ['10: 0 → 70'],
  ],
  ['one was deleted', { 10: 10, 20: 20, 35: 40, 41: 5 }, { 10: 10, 20: 40, 26: 5 }, ['20: 20 → 0']],
  [
    'one was moved past the others',
    { 10: 10, 20: 20, 35: 40, 41: 80 },
    { 10: 20, 25: 40, 31: 80, 50: 10 },
    [],
  ],
  [
    'each recording ran another',
    { 10: 10, 20: 30, 40: 5 },
    { 10: 10, 25: 30, 40: 5 },
    ['25: 0 → 30', '20: 30 → 0'],
  ],
]) {
  test(`anonymous functions are matched when ${sentence}`, async () => {
    assert.deepEqual(await blamedBetween(atLines(before), atLines(after)), expected);
  });
}

test('methods of one name are told apart, and follow their callers when they change places', async () => {
  const method = (caller, line, mb) => ({ name: 'render', caller, line, mb });
  assert.deepEqual(
    await blamedBetween(
      [method('showCart', 10, 10), method('showHome', 50, 40)],
      [method('showHome', 10, 40), method('showCart', 50, 45)],
    ),
    ['50: 10 → 45'],
  );
});

test('in a minified bundle with another hash, functions are matched though columns move', async () => {
  const inLine = (megabytes) =>
    atLines(megabytes).map(({ line, mb }) => ({ line: 1, column: line, mb }));
  const { functions } = compareProfiles(
    await profileOf(inLine({ 1000: 10, 1200: 20, 1700: 40 }), '/a/app-1B2c3D4e.js'),
    await profileOf(inLine({ 1200: 10, 1400: 70, 1900: 40 }), '/b/app-9Z8y7X6w.js'),
  );
  assert.deepEqual(
    functions.filter((row) => row.change !== 'noise').map((row) => [row.column, row.beforeBytes]),
    [[1400, 20 * MB]],
  );
});

test('whatever lines are added or removed, only the function that grew is blamed', async () => {
  const oneFunction = fc.record({
    mb: fc.integer({ min: 1, max: 50 }),
    column: fc.integer({ min: 1, max: 3 }),
    lines: fc.integer({ min: 1, max: 20 }),
  });
  const layOut = (functions, line = 0) =>
    functions.map((one) => ({ ...one, line: (line += one.lines) }));
  const property = fc.asyncProperty(
    fc.array(oneFunction, { minLength: 2, maxLength: 15 }),
    fc.nat(),
    fc.array(fc.tuple(fc.nat(), fc.integer({ min: 1, max: 30 })), { maxLength: 2 }),
    async (functions, choice, edits) => {
      const edited = structuredClone(functions);
      for (const [at, lines] of edits) edited[at % edited.length].lines = lines;
      const after = layOut(edited);
      const grown = after[choice % after.length];
      const expected = `${grown.line}: ${grown.mb} → ${(grown.mb += 100)}`;
      assert.deepEqual(await blamedBetween(layOut(functions), after), [expected]);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test('a real program that was edited is blamed at its changed callback, by diff and by budget', async () => {
  const project = scratch();
  async function record(name, header, count) {
    const [script, file] = [path.join(project, 'app.js'), path.join(project, name)];
    fs.writeFileSync(
      script,
      `${header}const { startSampling } = require(${JSON.stringify(root)});
      const sampler = startSampling({ includeCollected: true, inlining: false, interval: 4096, file: process.argv[2] });
      const rows = new Array(2000).fill(0);
      rows.forEach(() => (globalThis.a = new Array(500).fill(0)));
      rows.forEach(() => (globalThis.b = new Array(${count}).fill(0)));
      rows.forEach(() => (globalThis.c = new Array(900).fill(0)));
      sampler.stop();`,
    );
    resultOf(await node([script, file]));
    return file;
  }
  const baseline = path.join(project, 'budget.json');
  const before = await record('a.heapprofile', '', 200);
  await cli('budget', before, '--baseline', baseline);
  const after = await record('b.heapprofile', "'use strict';\n", 2000);
  for (const args of [
    ['diff', before, after],
    ['budget', after, '--baseline', baseline],
  ]) {
    const { functions } = JSON.parse((await cli(...args, '--json')).stdout);
    const changed = functions.filter((row) => Math.abs(row.afterBytes - row.beforeBytes) > 3 * MB);
    assert.deepEqual(
      changed.map((row) => [row.line, row.beforeBytes > 0]),
      [[6, true]],
    );
  }
});

test('a function below the top ten is not taken for its neighbour in them', async () => {
  const sizes = [50, 1, 40, 2, 30, 31, 32, 33, 34, 35, 36, 37];
  const shifted = (by) => sizes.map((mb, at) => ({ line: 10 * (at + 1) + by, mb }));
  const baseline = path.join(scratch(), 'budget.json');
  await checkBudget(await profileOf(shifted(0)), { baseline });
  sizes[1] = 90;
  const result = await checkBudget(await profileOf(shifted(10)), { baseline });
  assert.deepEqual(blamed(result), ['30: 30 → 90']);
  assert.match(formatBudget(result), /≥ \+60\.0 MB +≤ 30\.0 MB +90\.0 MB .*render\.js:30:5/);
});

function copyOf(fixture, change = (data) => data) {
  const baseline = path.join(scratch(), 'budget.json');
  fs.writeFileSync(baseline, JSON.stringify(change(structuredClone(require(fixture)))));
  return baseline;
}

test('a stored baseline of version 2 is compared function by function', async () => {
  const profile = await profileOf(atLines({ 15: 10, 25: 60, 35: 40 }));
  const result = await checkBudget(profile, { baseline: copyOf('./fixtures/budget-v2.json') });
  assert.deepEqual([result.status, blamed(result)], ['exceeded', ['25: 20 → 60']]);
  for (const damage of [
    { landmarks: null },
    { top: [{ functionName: 'f', file: 'f', bytes: 1 }] },
  ]) {
    const baseline = copyOf('./fixtures/budget-v2.json', (data) => ({ ...data, ...damage }));
    await assert.rejects(checkBudget(profile, { baseline }), coded('CORRUPT'));
  }
});

test('against a baseline of version 1, namesakes are added up and no line is blamed', async () => {
  const baseline = copyOf('./fixtures/budget-v1.json');
  const stored = fs.readFileSync(baseline, 'utf8');
  const namesakes = (megabytes) => profileOf(atLines(megabytes, { name: 'renderRows' }));
  assert.deepEqual(blamed(await checkBudget(await namesakes({ 3: 70, 9: 30 }), { baseline })), []);
  const profile = await namesakes({ 3: 70, 9: 90 });
  const result = await checkBudget(profile, { baseline });
  assert.deepEqual(blamed(result), ['0: 100 → 160']);
  assert.match(formatBudget(result), /renderRows \(2 functions\) +\S+render\.js\n[^]*--update/);
  assert.equal(fs.readFileSync(baseline, 'utf8'), stored);

  await checkBudget(profile, { baseline, update: true });
  const { version, top, fixed } = JSON.parse(fs.readFileSync(baseline));
  assert.deepEqual([version, top.map((row) => row.line), fixed], [2, [9, 3], ['cloneDeep']]);
});

test('the text lists the greatest change first, also when it is a fall', async () => {
  const { stdout } = await cli(
    'diff',
    fileOf(atLines({ 1: 10, 2: 20, 3: 90, 4: 200 })),
    fileOf(atLines({ 1: 15, 2: 10, 3: 10, 4: 200 })),
  );
  assert.deepEqual(
    stdout.match(/^ *\S+ M?B/gm).map((cell) => cell.trim()),
    ['-85.0 MB', '-80.0 MB', '-10.0 MB', '+5.0 MB', '0 B'],
  );
  assert.match(stdout, /charged to the function that called them/);
});
