'use strict';
// Runs the programs in fixtures/waste, each in a process of its own.
const path = require('node:path');
const { open } = require('heapline');
const { hasWalker, node, resultOf, root, scratch } = require('./process.js');

// Node's own file, and a capture of each engine.
const WRITERS = ['node', 'v8', ...(hasWalker ? ['walker'] : [])];
const REDACTING_WRITERS = ['redactedV8', ...(hasWalker ? ['redactedWalker'] : [])];

// `program` is a file and one of its exports, such as 'data.repeatedField'.
async function runProgram(program, options = {}, writers = WRITERS) {
  const [file, name] = program.split('.');
  const folder = scratch();
  const order = { file: `./${file}.js`, name, options: { ...options, folder }, folder, writers };
  // Work on other threads would make the measure vary by hundreds of kilobytes.
  const flags = ['--expose-gc', '--single-threaded'];
  const script = path.join(root, 'test/fixtures/waste/run.js');
  const keptBytes = resultOf(await node([...flags, script, JSON.stringify(order)]));
  const snapshots = writers.map((writer) => path.join(folder, `${writer}.heapsnapshot`));
  return { keptBytes, folder, snapshots };
}

async function wasteIn(file, options) {
  const heap = await open(file);
  return heap.waste(options).finally(() => heap.close());
}

module.exports = { WRITERS, REDACTING_WRITERS, runProgram, wasteIn };
