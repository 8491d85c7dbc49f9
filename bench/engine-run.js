'use strict';
// One engine opens one file and builds its class table, in a process of its own.
//   node engine-run.js ENGINE FILE
const fs = require('node:fs');

// Each loads its code, and returns the work to be timed.
const ENGINES = {
  async heapline() {
    const { open } = require('heapline');
    return async (file) => {
      const heap = await open(file);
      return {
        classes: (await heap.classes()).length,
        nodes: heap.nodeCount,
        totalBytes: heap.totalBytes,
      };
    };
  },
  async DevTools() {
    const { importEngine, loadInDevTools } = require('../test/support/devtools-engine.js');
    await importEngine();
    return async (file) => ({
      classes: Object.keys((await loadInDevTools(file)).aggregatesWithFilter({})).length,
    });
  },
  async memlab() {
    const peer = require('node:module').createRequire(
      require.resolve('../.cache/peers/package.json'),
    );
    peer('@memlab/core').config.muteConsole = true;
    const { getFullHeapFromFile } = peer('@memlab/heap-analysis');
    return async (file) => {
      const bytesByName = new Map();
      (await getFullHeapFromFile(file)).nodes.forEach((node) => {
        if (node.type === 'object')
          bytesByName.set(node.name, (bytesByName.get(node.name) ?? 0) + node.retainedSize);
      });
      return { classes: bytesByName.size };
    };
  },
  async '@vscode/v8-heap-parser'() {
    const { decode_bytes: decode } = require('@vscode/v8-heap-parser');
    return async (file) => ({
      classes: decode(fs.readFileSync(file)).get_class_groups(0, 100, false).length,
    });
  },
};

async function main(engine, file) {
  const work = await ENGINES[engine]();
  const start = performance.now();
  const facts = await work(file);
  const result = {
    ms: performance.now() - start,
    peakBytes: process.resourceUsage().maxRSS * 1024,
    ...facts,
  };
  process.stdout.write(`\n${JSON.stringify(result)}\n`, () => process.exit());
}

if (require.main === module) main(...process.argv.slice(2));
module.exports = { ENGINES };
