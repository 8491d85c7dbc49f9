'use strict';
// Chrome DevTools' own heap engine, the reference for our numbers. The pinned package ships it as a
// worker's entry point, so a copy with exports is made first.
const fs = require('node:fs');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const { root, scratch } = require('./process.js');

const WORKER =
  'node_modules/chrome-devtools-mcp/out/Default/gen/src/third_party/devtools-heap-snapshot-worker.js';

// Node 20 lacks it.
Promise.withResolvers ??= function withResolvers() {
  let resolve, reject;
  return { promise: new Promise((...settlers) => ([resolve, reject] = settlers)), resolve, reject };
};

let engine;
function importEngine() {
  if (engine) return engine;
  const copy = path.join(scratch(), 'engine.mjs');
  fs.copyFileSync(path.join(root, WORKER), copy);
  fs.appendFileSync(copy, '\nexport { HeapSnapshotLoader, SecondaryInitManager };\n');
  return (engine = import(pathToFileURL(copy)));
}

async function loadInDevTools(file) {
  const { HeapSnapshotLoader, SecondaryInitManager } = await importEngine();
  const loader = new HeapSnapshotLoader();
  for await (const text of fs.createReadStream(file, { encoding: 'utf8', highWaterMark: 2 ** 20 }))
    loader.write(text);
  loader.close();
  const channel = new MessageChannel();
  new SecondaryInitManager(channel.port2);
  return loader.buildSnapshot(channel.port1).finally(() => channel.port1.close());
}

module.exports = { importEngine, loadInDevTools };
