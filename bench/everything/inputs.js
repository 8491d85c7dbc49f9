'use strict';
// The heaps and files of the table. A heap is Babel's syntax trees of a real library, a shape that
// nothing in heapline was tuned to. With HEAP=sessions it is the reference heap's instead.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const v8 = require('node:v8');
const { cached } = require('../files.js');

/** Megabytes of heap. */
const SIZES = { small: 6, large: 118 };
const SHAPE = process.env.HEAP ?? 'trees';

function fillHeap(size, share = 1) {
  const megabytes = SIZES[size] * share;
  if (SHAPE === 'sessions') {
    globalThis.documents = require('../reference-heap.js').makeSessions(megabytes * 1690);
    return;
  }
  const { parse } = require('@babel/parser');
  const source = fs.readFileSync(require.resolve('lodash/core.js'), 'utf8');
  const count = Math.ceil(megabytes / 1.75);
  globalThis.documents = new Map(
    Array.from({ length: count }, (_, n) => [`file ${n}`, parse(source)]),
  );
}

const history = [];

/** A request's work: it renders a page, and keeps some of it if `leaks`. */
function workOf(leaks) {
  const { render } = require('../render-loop.js');
  return (page) => {
    const html = render(page);
    if (leaks) history.push({ page, words: html.slice(0, 400).split('<') });
    return html;
  };
}

async function writeFiles(size, folder) {
  fs.mkdirSync(folder);
  fillHeap(size);
  const work = workOf(true);
  const sampler = require('heapline').startSampling({ includeCollected: true });
  for (let page = 0; page < 100 * SIZES[size]; page++) work(page);
  await sampler.stop({ file: path.join(folder, 'profile') });
  for (const name of ['before', 'after']) {
    v8.writeHeapSnapshot(path.join(folder, name));
    for (let page = 0; page < 1000; page++) work(page);
  }
}

function filesOf(size) {
  const folder = cached(`${SHAPE}-${size}`, (place) =>
    execFileSync(process.execPath, [__filename, size, place], { stdio: 'inherit' }),
  );
  return Object.fromEntries(fs.readdirSync(folder).map((name) => [name, path.join(folder, name)]));
}

let scratchFolder;
function scratchFile(name) {
  if (!scratchFolder) {
    scratchFolder = fs.mkdtempSync(path.join(os.tmpdir(), 'heapline-bench-'));
    process.on('exit', () => fs.rmSync(scratchFolder, { recursive: true, force: true }));
  }
  return path.join(scratchFolder, name);
}

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

if (require.main === module) writeFiles(...process.argv.slice(2));
module.exports = { SIZES, filesOf, fillHeap, scratchFile, timed, workOf };
