'use strict';
// Leaks that a plain comparison of two snapshots misses. None of them may be called clean.
const assert = require('node:assert/strict');
const { describe, test } = require('node:test');
const { assertNear } = require('./support/assert.js');
const { inChild } = require('./support/process.js');

// Hunts, in a new process, the run that `make` returns. Nothing here expires.
const hunt = (make, { args = [], flags, env, ...options } = {}) =>
  inChild(
    `async ({ findLeaks }, args, options) => {
      const run = await (${make})(...args);
      return findLeaks(run, options).finally(() => run.close?.());
    }`,
    { args: [args, { expiryMs: 0, ...options }], flags, env },
  );

function assertLeak({ verdict, reason, leaks }, holder, bytesPerRun) {
  assert.equal(verdict, 'leak', reason);
  assert.match(leaks[0].holder, holder);
  assertNear(leaks[0].bytesPerRun, bytesPerRun, bytesPerRun / 2);
}

function compiling() {
  const vm = require('node:vm');
  return function loadTemplate(i) {
    new vm.Script(`(() => ${i}) /* ${Buffer.alloc(8000, `${i} `)} */`).runInThisContext()();
  };
}

function feedingWorker(onMessage) {
  const { Worker } = require('node:worker_threads');
  const worker = new Worker(
    `const { parentPort, workerData } = require('node:worker_threads');
    const finishedJobs = [];
    parentPort.on('message', function runJob(i) { ${onMessage}; parentPort.postMessage(i); });`,
    { eval: true },
  );
  const run = (i) => new Promise((resolve) => worker.once('message', resolve).postMessage(i));
  return Object.assign(run, { close: () => worker.terminate() });
}

describe('what our own measuring clears or leaves out', { concurrency: 3 }, () => {
  test("V8's compilation cache", async () => {
    const report = await hunt(compiling);
    assertLeak(report, /compilation cache/, 9000);
    assert.ok(report.leaks[0].stack.some((frame) => frame.functionName === 'loadTemplate'));
  });

  test('the same scripts are clean without that cache', async () => {
    const { verdict, reason } = await hunt(compiling, { flags: ['--no-compilation-cache'] });
    assert.equal(verdict, 'clean', reason);
  });

  test('compiled code that keeps growing, with no holder that does, is not clean', async () => {
    const report = await hunt(
      () => {
        // V8 compiles each of these when it is first called.
        const rule = (id) => `function (a) { return ${`a * ${id} + `.repeat(150)}0; }`;
        const rules = new Function(
          `return [${Array.from({ length: 12_000 }, (_, id) => rule(id))}]`,
        )();
        return (i) => rules[i](i);
      },
      { maxRuns: 12_000, flags: ['--no-flush-bytecode'] },
    );
    assert.notEqual(report.verdict, 'clean', report.reason);
  });

  test("state that is chained through the caller's async context", async () => {
    const report = await hunt(() => {
      const context = new (require('node:async_hooks').AsyncLocalStorage)();
      return function enterJob(i) {
        context.enterWith({ outer: context.getStore(), rows: new Array(60).fill(i) });
      };
    });
    assertLeak(report, /./, 570);
    assert.ok(report.leaks[0].stack.some((frame) => frame.functionName === 'enterJob'));
  });
});

describe('memory that grows in large, rare steps', { concurrency: 3 }, () => {
  test("WebAssembly's memory", async () => {
    const report = await hunt(() => {
      const tokenizer = { memory: new WebAssembly.Memory({ initial: 16 }), used: 0 };
      return () => {
        tokenizer.used += 4000;
        if (tokenizer.used > tokenizer.memory.buffer.byteLength) tokenizer.memory.grow(16);
      };
    });
    assertLeak(report, /tokenizer\.memory/, 4000);
  });

  for (const every of [500, 1000])
    test(`a megabyte on one run in ${every}`, async () => {
      const report = await hunt(
        (every) => {
          const failedUploads = [];
          return (i) => void (i % every === 321 && failedUploads.push(new Array(125_000).fill(i)));
        },
        { args: [every] },
      );
      assertLeak(report, /^failedUploads/, 1e6 / every);
    });
});

describe('Workers', { concurrency: 3 }, () => {
  const KEEPS = 'finishedJobs.push(new Array(125).fill(i))';

  for (const engine of ['v8', 'auto'])
    test(`a leak in one that the run feeds is named, with the engine ${engine}`, async () => {
      // The larger heap is one for a census.
      const ballast = 'globalThis.tables ??= Array.from({ length: 2e5 }, (_, id) => ({ id }))';
      const env = { HEAPLINE_ENGINE: engine };
      const report = await hunt(feedingWorker, { args: [`${ballast}; ${KEEPS}`], env });
      assertLeak(report, /finishedJobs/, 1060);
      assert.equal(report.leaks[0].thread.threadId, 1);
      assert.equal(report.leaks[0].stack[0].functionName, 'runJob');
    });

  test('one that keeps nothing is clean', async () => {
    const { verdict, reason } = await hunt(feedingWorker, { args: ['new Array(125).fill(i)'] });
    assert.equal(verdict, 'clean', reason);
  });

  test('one that grows and cannot be looked into is inconclusive', async () => {
    // A Worker's snapshot goes through a temporary file.
    const env = { TMPDIR: '/no/such/folder', HEAPLINE_ENGINE: 'auto' };
    const report = await hunt(feedingWorker, { args: [KEEPS], env });
    assert.deepEqual([report.verdict, report.because.code], ['inconclusive', 'unmeasured']);
    assert.match(report.notes.join(), /no\/such\/folder.*Set TMPDIR/);
  });

  test('one that never answers is inconclusive', async () => {
    const { verdict, because, notes } = await hunt(async () => {
      const block = "require('node:child_process').execSync('read line', { stdio: 'inherit' })";
      const worker = new (require('node:worker_threads').Worker)(block, { eval: true });
      const { readFileSync, readdirSync } = require('node:fs');
      const children = () =>
        readdirSync('/proc/self/task').flatMap(
          (id) => readFileSync(`/proc/self/task/${id}/children`, 'utf8').match(/\d+/g) ?? [],
        );
      while (children().length === 0) await new Promise(setImmediate);
      const [shell] = children();
      worker.on('error', () => {});
      return Object.assign(() => {}, { close: () => process.kill(Number(shell)) });
    });
    assert.deepEqual([verdict, because], ['inconclusive', { code: 'unmeasured', threadId: 1 }]);
    assert.match(notes.join(), /Worker 1 was not measured: it did not answer/);
  });
});

describe('options hide only what they name', { concurrency: 3 }, () => {
  const twoEvents = () => {
    const bus = new (require('node:events'))().setMaxListeners(0);
    return function subscribe(i) {
      const order = new Array(100).fill(i);
      bus.on('legacy', () => i).on('orders', () => order);
    };
  };

  test("ignoring one event's listeners leaves its siblings", async () => {
    const { leaks, excused } = await hunt(twoEvents, { ignore: ['legacy'] });
    assert.deepEqual(
      leaks.map(({ holder }) => holder),
      ['bus._events.orders'],
    );
    assert.ok(excused.some((row) => /legacy/.test(row.holder) && row.because.code === 'ignored'));
  });

  test("ignoring the package node leaves the program's own listeners", async () => {
    const { verdict, leaks } = await hunt(twoEvents, { ignore: [{ package: 'node' }] });
    assert.deepEqual([verdict, leaks[0].package], ['leak', undefined]);
  });

  test('a blank name is refused', async () => {
    const { findLeaks } = require('heapline');
    for (const blank of ['', ' ', { holder: '' }, { holder: ' ' }, { package: '' }])
      await assert.rejects(findLeaks(assert.fail, { ignore: [blank] }), {
        code: 'ERR_HEAPLINE_INVALID_OPTION',
      });
  });

  test('no verdict comes before minRuns', async () => {
    const late = () => {
      const overflow = [];
      return (i) => void (i > 25_000 && overflow.push(new Array(40).fill(i)));
    };
    const report = await hunt(late, { minRuns: 40_000 });
    assertLeak(report, /^overflow/, 380);
    assert.ok(report.runs > 40_000);
  });
});

describe('runs of 50 ms', { concurrency: 2 }, () => {
  const render = (keeps) => {
    const renderedPages = [];
    return async (i) => {
      const page = new Array(100).fill(i);
      await new Promise((resolve) => setTimeout(resolve, 50));
      if (keeps) renderedPages.push(page);
    };
  };
  const DEFAULTS = { maxMs: undefined, expiryMs: undefined };

  test('are clean within the default time', async () => {
    const { verdict, reason } = await hunt(render, { args: [false], ...DEFAULTS });
    assert.equal(verdict, 'clean', reason);
  });

  test('show their leak within the default time', async () => {
    assertLeak(await hunt(render, { args: [true], ...DEFAULTS }), /^renderedPages/, 860);
  });
});
