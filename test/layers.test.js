'use strict';
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { folderCycles, forbiddenIncludes, importCycles } = require('../scripts/layers.js');
const { inChild, root, scratch } = require('./support/process.js');

test('the core, the walker and the malloc profiler include no V8 or Node header', () => {
  for (const folder of ['src/core', 'src/walker', 'src/malloc'])
    assert.deepEqual(forbiddenIncludes(path.join(root, folder)), []);
  assert.match(
    forbiddenIncludes(path.join(root, 'src/capture')).join(),
    /sampler\.h includes v8\.h/,
  );
});

test('lib has no import cycle', () => {
  assert.deepEqual(importCycles(path.join(root, 'lib')), []);
  const folder = scratch();
  fs.writeFileSync(path.join(folder, 'a.js'), "require('./b.js');");
  fs.writeFileSync(path.join(folder, 'b.js'), "exports.later = () => require('./a.js');");
  assert.deepEqual(importCycles(folder), ['a.js → b.js → a.js']);
});

test('no two folders of lib import each other, directly or by way of a third', () => {
  assert.deepEqual(folderCycles(path.join(root, 'lib')), []);
  const folder = scratch();
  for (const [from, to] of ['ab', 'bc', 'ca']) {
    fs.mkdirSync(path.join(folder, from));
    fs.writeFileSync(path.join(folder, from, 'user.js'), `require('../${to}/leaf.js');`);
  }
  assert.deepEqual(importCycles(folder), []);
  assert.deepEqual(folderCycles(folder), ['a → b → c → a']);
});

test('the judge imports nothing that has a clock, the addon or a sentence', () => {
  const verdict = path.join(root, 'lib/verdict');
  const outside = fs
    .readdirSync(verdict)
    .flatMap(
      (name) =>
        fs.readFileSync(path.join(verdict, name), 'utf8').match(/require\('(?!\.\/).*'\)/g) ?? [],
    );
  assert.deepEqual([...new Set(outside)], ["require('../groups.js')"]);
});

test('requiring heapline loads no library, command, parser or page', async () => {
  const loaded = await inChild(() => Object.keys(require.cache));
  const own = loaded.map((file) => path.relative(root, file));
  assert.ok(own.includes(path.join('lib', 'index.js')));
  assert.deepEqual(
    own.filter((file) => /^node_modules|^lib.(cli|page|hunt|watch)/.test(file)),
    [],
  );
});
