'use strict';
const fs = require('node:fs');
const path = require('node:path');
const { root, scratch } = require('./process.js');

// A folder outside the checkout from which heapline can be required, with a copy of a fixture.
function projectOf(fixture) {
  const folder = scratch();
  fs.mkdirSync(path.join(folder, 'node_modules'));
  fs.symlinkSync(root, path.join(folder, 'node_modules/heapline'), 'junction');
  if (fixture) fs.cpSync(path.join(root, 'test/fixtures', fixture), folder, { recursive: true });
  return folder;
}

module.exports = { projectOf };
