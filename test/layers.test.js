'use strict';
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { forbiddenIncludes, importCycles } = require('../scripts/layers.js');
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

test('requiring heapline loads no library, command, parser or page', async () => {
  const loaded = await inChild(() => Object.keys(require.cache));
  const own = loaded.map((file) => path.relative(root, file));
  assert.ok(own.includes(path.join('lib', 'index.js')));
  assert.deepEqual(
    own.filter((file) => /^node_modules|^lib.(cli|page|hunt|watch)/.test(file)),
    [],
  );
});
