'use strict';
const assert = require('node:assert/strict');
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { fromUpstream, obtain } = require('../scripts/third-party.js');
const { scratch, start } = require('./support/process.js');

test('a pinned release is taken only if its checksum fits', async (t) => {
  const serve =
    "http.createServer((_, res) => res.end('// header')).listen(0, '127.0.0.1', function () { console.log('port ' + this.address().port) })";
  const server = start(process.execPath, ['-e', serve]);
  t.after(() => server.child.kill());
  const [, port] = await server.waitFor(/port (\d+)/);
  const library = {
    header: 'lib/lib.hpp',
    debian: 'lib-dev',
    url: `http://127.0.0.1:${port}/lib.hpp`,
  };
  const folder = scratch();
  assert.throws(
    () => obtain({ ...library, sha256: 'f00' }, folder, [fromUpstream]),
    /checksum[^]*Install lib-dev/,
  );
  assert.deepEqual(fs.readdirSync(folder), []);
  obtain({ ...library, sha256: createHash('sha256').update('// header').digest('hex') }, folder, [
    fromUpstream,
  ]);
  assert.equal(fs.readFileSync(path.join(folder, library.header), 'utf8'), '// header');
});
