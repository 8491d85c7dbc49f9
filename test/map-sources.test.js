'use strict';
// Which file a map's source is, and whose, for the names and the comments that bundlers write.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { describe, test } = require('node:test');
const { isUsersFrame, packageOf } = require('../lib/source/packages.js');
const { Sources } = require('../lib/source/sources.js');
const { scratch } = require('./support/process.js');

const CODE = 'function make() {}';
// The function's parameters, to the first line of the first source.
const mapOf = (source, rest) => ({
  version: 3,
  names: [],
  sources: [source],
  mappings: 'aAAA',
  ...rest,
});

// What becomes of a frame in `script`, in a project with these files.
function locate(map, files = {}, { script = 'dist/app.js', comment = '//# ' } = {}) {
  const root = scratch();
  const all = {
    'package.json': '{}',
    [script]: `${CODE}\n${comment}sourceMappingURL=the.map`,
    [path.join(path.dirname(script), 'the.map')]: JSON.stringify(map),
    ...files,
  };
  for (const [name, text] of Object.entries(all)) {
    fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    fs.writeFileSync(path.join(root, name), text);
  }
  const sources = new Sources([]);
  const frame = sources.frame({
    functionName: 'make',
    file: path.join(root, script),
    line: 1,
    column: 14,
  });
  const owner = packageOf(frame.file);
  return {
    file: frame.file.replace(root, '.').replaceAll('\\', '/'),
    line: frame.line,
    whose: owner ? `${owner.name}@${owner.version}` : isUsersFrame(frame) ? 'user' : 'other',
    notes: sources.notes,
  };
}

describe('a source is found, and it is known whose it is', () => {
  const RXJS = { 'node_modules/rxjs/package.json': '{ "version": "7.8.1" }' };
  const PNPM = 'node_modules/.pnpm/@acme+ui@1.2.3_react@19.0.0/node_modules/@acme/ui/a.js';
  for (const [source, files, file, whose] of [
    ['webpack://shop/./src/cart.js', {}, 'src/cart.js', 'user'],
    ['webpack://shop/./node_modules/rxjs/a.js', {}, 'node_modules/rxjs/a.js', 'rxjs@unknown'],
    [
      'webpack://@acme/shop/../node_modules/rxjs/a.js',
      {},
      '../node_modules/rxjs/a.js',
      'rxjs@unknown',
    ],
    [`turbopack:///[project]/${PNPM}`, {}, PNPM, '@acme/ui@1.2.3'],
    [
      'turbopack:///[project]/app/%5Bid%5D/page.js',
      { 'app/[id]/page.js': '' },
      './app/[id]/page.js',
      'user',
    ],
    ['../app/%5Bid%5D/page.js', {}, './app/[id]/page.js', 'user'],
    ['../100%25.js', { '100%25.js': '' }, './100%25.js', 'user'],
    ['../Cart.vue?vue&type=script&lang.ts', { 'Cart.vue': '' }, './Cart.vue', 'user'],
    ['webpack-internal:///(rsc)/./app/page.js', { 'app/page.js': '' }, './app/page.js', 'user'],
    ['webpack://shop/webpack/bootstrap', {}, 'webpack/bootstrap', 'other'],
    ['turbopack:///[turbopack]/runtime.ts', {}, '[turbopack]/runtime.ts', 'other'],
    ['../../virtual:nuxt:routes.mjs', {}, 'virtual:nuxt:routes.mjs', 'other'],
    ['webpack:///../../src/Subject.ts', {}, '../../src/Subject.ts', 'other'],
    [
      'webpack:///../../src/Subject.ts',
      { ...RXJS, 'node_modules/rxjs/src/Subject.ts': '' },
      './node_modules/rxjs/src/Subject.ts',
      'rxjs@7.8.1',
    ],
    ['webpack:///../../packages/ui/src/a.ts', {}, '../../packages/ui/src/a.ts', 'user'],
  ]) {
    test(`${source}, beside ${Object.keys(files).length} files`, () =>
      assert.deepEqual(locate(mapOf(source), files), { file, line: 1, whose, notes: [] }));
  }

  test("a package's own map does not lead out of the package", () => {
    const script = 'node_modules/rxjs/dist/a.js';
    for (const source of ['webpack://rxjs/./src/a.ts', '../../../../src/a.ts'])
      assert.equal(
        locate(mapOf(source), { ...RXJS, 'src/a.ts': '' }, { script }).whose,
        'rxjs@7.8.1',
      );
  });

  test('output that has the layout of the project is not taken for its source', () => {
    const files = { 'app/page.js': '', 'out/server/app/page.js.map': '' };
    const script = 'out/server/app/page.js';
    assert.equal(
      locate(mapOf('webpack:///./app/page.js'), files, { script }).file,
      './app/page.js',
    );
  });
});

test("what a map's ignore list has is not the user's, under either name and in a section", () => {
  for (const field of ['ignoreList', 'x_google_ignoreList']) {
    const map = mapOf('../vendor/chart.js', { [field]: [0] });
    assert.equal(locate(map).whose, 'other');
    const sections = [{ offset: { line: 0, column: 0 }, map }];
    assert.equal(locate({ version: 3, sections }).whose, 'other');
  }
  assert.equal(locate(mapOf('../vendor/chart.js', { ignoreList: [1] })).whose, 'user');
});

test("a map's comment may have any white space", () => {
  for (const comment of ['//#', '//#\t', '//#  ', '//@ ', '  /*#  '])
    assert.equal(locate(mapOf('../a.ts'), {}, { comment }).file, './a.ts', comment);
  assert.equal(locate(mapOf('../a.ts'), {}, { comment: '// ' }).file, './dist/app.js');
});

test('the lines of a block count from the top of the file that has it', () => {
  const map = mapOf('../Cart.vue?vue&type=script', { sourcesContent: [CODE] });
  assert.equal(locate(map, { 'Cart.vue': `<template />\n<script>\n${CODE}\n</script>` }).line, 3);
});

test("a source that was built in turn leads on through its own map, or says that it can't", () => {
  const built = `${CODE}\n//# sourceMappingURL=built.js.map`;
  const map = mapOf('../stage/built.js', { sourcesContent: [built] });
  const inner = JSON.stringify(mapOf('../src/page.ts', { mappings: 'AAIA' }));
  const files = { 'stage/built.js': built, 'stage/built.js.map': inner };
  assert.deepEqual(locate(map, files), {
    file: './src/page.ts',
    line: 5,
    whose: 'user',
    notes: [],
  });
  for (const others of [{}, { ...files, 'stage/built.js': `// Rebuilt\n${built}` }]) {
    const { file, notes } = locate(map, others);
    assert.equal(file, './stage/built.js');
    assert.match(notes[0], /whose own map is missing or from another build/);
  }
  const circular = {
    ...files,
    'stage/built.js.map': JSON.stringify(mapOf('built.js', { mappings: 'AAAA' })),
  };
  assert.equal(locate(map, circular).file, './stage/built.js');
});

test("a map without mappings is worth a note only if it names the user's code", () => {
  const ofPackage = locate(mapOf('../node_modules/h3/index.mjs', { mappings: '' }));
  assert.deepEqual([ofPackage.whose, ofPackage.notes], ['other', []]);
  assert.match(locate(mapOf('../server/api.ts', { mappings: '' })).notes[0], /sourcemapMinify/);
});
