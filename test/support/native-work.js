'use strict';
// Runs test/fixtures/native-work.js.
const assert = require('node:assert/strict');
const path = require('node:path');
const { formatReport } = require('heapline');
const { leakyAddon } = require('./addon.js');
const { assertNear } = require('./assert.js');
const { markedLine } = require('./marked-line.js');
const { node, root } = require('./process.js');

const FIXTURE = path.join(root, 'test/fixtures/native-work.js');

async function huntWork(name, options = {}, { addon = leakyAddon(), env } = {}) {
  const { stdout, stderr } = await node([FIXTURE, addon, 'hunt', name, JSON.stringify(options)], {
    env,
  });
  assert.ok(stdout, stderr);
  return JSON.parse(stdout);
}

const workCommand = (name, seconds) => [FIXTURE, leakyAddon(), 'work', name, String(seconds)];

// Each leak is [holder, the mark of the user's line, native bytes, the C function], largest first.
function assertLeaks(report, ...expected) {
  const text = formatReport(report, { colour: false });
  assert.deepEqual(
    report.leaks.map((leak) => [leak.holder, leak.callSite?.line]),
    expected.map(([holder, mark]) => [holder, mark && markedLine(FIXTURE, mark)]),
    text,
  );
  for (const [at, [, , bytes, symbol]] of expected.entries()) {
    const { nativeBytesPerRun, nativeStack = [] } = report.leaks[at];
    if (bytes !== undefined) assertNear(nativeBytesPerRun, bytes, 0.3 * bytes, `${text}\nThe rate`);
    if (symbol) assert.match(nativeStack.map((frame) => frame.symbol).join('\n'), symbol, text);
  }
  return text;
}

module.exports = { FIXTURE, assertLeaks, huntWork, workCommand };
