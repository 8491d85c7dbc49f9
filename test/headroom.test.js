'use strict';
// A snapshot keeps within the memory and the disk that are left. scripts/check-container.js shows the
// same under a real limit.
const assert = require('node:assert/strict');
const { describe, test } = require('node:test');
const { hasWalker, inChild, resultOf, scratch, scriptOf, start } = require('./support/process.js');

// Runs a script in a mount namespace of its own, with a file system in memory over `folder`.
async function withPrivateMount(folder, script, size = '1m') {
  const command = `mount -t tmpfs -o size=${size} tmpfs "$0" && echo mounted && exec "$@"`;
  const ended = await start('unshare', [
    '-rm',
    'sh',
    '-c',
    command,
    folder,
    process.execPath,
    script,
  ]).ended;
  return ended.stdout.includes('mounted') ? resultOf(ended) : undefined;
}

// Writes to every page of a 200 MB heap during its capture, with that many MB to spare.
const captureWhileWriting = (spareMB, options) =>
  inChild(
    async ({ forceGC, open, writeSnapshot }, file, spareMB, { gapMs, ...options }) => {
      const fs = require('node:fs');
      const rows = (globalThis.rows = Array.from({ length: 3_000_000 }, () => ({
        a: 0,
        b: 0,
        c: 0,
        d: 0,
      })));
      forceGC();
      await new Promise((resolve) => setTimeout(resolve, 300));
      const memoryLimitBytes = process.memoryUsage.rss() + spareMB * 2 ** 20;
      let result;
      writeSnapshot({ file, memoryLimitBytes, ...options }).then(
        (written) => (result = written),
        ({ code, message }) => (result = { code, message }),
      );
      const turn = gapMs ? (resolve) => setTimeout(resolve, gapMs) : setImmediate;
      for (let at = 0; !result; await new Promise(turn))
        for (let i = 0; i < 200; i++) rows[(at += 61) % rows.length].a++;
      const nodeCount = result.file && (await open(result.file)).nodeCount;
      return { ...result, nodeCount, left: fs.readdirSync(file).length };
    },
    { args: [scratch(), spareMB, options] },
  );

describe('a snapshot', { concurrency: 2, skip: !hasWalker }, () => {
  test('is refused with the figures if the disk is too small, and fails cleanly if forced', async (t) => {
    const folder = scratch();
    const script = scriptOf(
      async ({ writeSnapshot }, file) => [
        await writeSnapshot({ file }).catch((error) => error.message),
        await writeSnapshot({ file, force: true }).catch((error) => error.code),
        require('node:fs').readdirSync(file),
      ],
      [folder],
    );
    const result = await withPrivateMount(folder, script);
    if (!result) return t.skip('this system allows no private mount');
    const [refusal, forced, left] = result;
    assert.match(refusal, /needs about [\d.]+ MB of disk.* only 1\.0 MB free.*force/);
    assert.deepEqual([forced, left], ['ERR_HEAPLINE_WRITE_FAILED', []]);
  });

  test("is refused with the figures if the container's memory is or becomes short, unless forced", async (t) => {
    const script = scriptOf(
      async ({ writeSnapshot }, file) => {
        const fs = require('node:fs');
        // Version 2's files and version 1's: the kernel says which this process is under.
        fs.mkdirSync('/sys/fs/cgroup/memory');
        const limitTo = (megabytes) => {
          for (const name of ['memory.max', 'memory/memory.limit_in_bytes'])
            fs.writeFileSync(`/sys/fs/cgroup/${name}`, String(megabytes * 2 ** 20));
        };
        const attempt = () =>
          writeSnapshot({ file, engine: 'v8' }).catch((error) => `${error.code} ${error.message}`);
        limitTo(10);
        const refusal = await attempt();
        limitTo(4000);
        globalThis.slowToCapture = Array.from({ length: 100_000 }, () => ({}));
        const begun = attempt();
        const children = `/proc/self/task/${process.pid}/children`;
        while (!fs.readFileSync(children, 'utf8')) await new Promise(setImmediate);
        limitTo(10);
        return [
          refusal,
          await begun,
          fs.readdirSync(file),
          (await writeSnapshot({ file, force: true })).bytes,
        ];
      },
      [scratch()],
    );
    const result = await withPrivateMount('/sys/fs/cgroup', script);
    if (!result) return t.skip('this system allows no private mount');
    const [refusal, givenUp, left, forcedBytes] = result;
    assert.match(givenUp, /NO_HEADROOM.*given up because the container had only 10\.0 MB/);
    assert.match(refusal, /NO_HEADROOM.*MB of memory, but the container has only 10\.0 MB free/);
    assert.deepEqual(left, []);
    assert.ok(forcedBytes > 1e6);
  });

  test('is given up when the pages that the program rewrites would pass a stated limit', async () => {
    const { code, message, left } = await captureWhileWriting(120, {});
    assert.deepEqual([code, left], ['ERR_HEAPLINE_NO_HEADROOM', 0]);
    assert.match(message, /given up because the stated limit had only.*maxPauseMs/);
  });

  test('is finished in the same memory if the program may be paused', async () => {
    // At full speed it could use up the margin while a busy machine keeps the guard waiting.
    const { nodeCount, pauseMs, message } = await captureWhileWriting(120, {
      maxPauseMs: 60_000,
      gapMs: 2,
    });
    assert.ok(
      nodeCount > 3_000_000 && pauseMs > 50 && pauseMs <= 60_000,
      `${message ?? [nodeCount, pauseMs]}`,
    );
  });

  test('is given up all the same if the pause is too short', async () => {
    assert.equal(
      (await captureWhileWriting(120, { maxPauseMs: 40 })).code,
      'ERR_HEAPLINE_NO_HEADROOM',
    );
  });

  test("is refused with a way out, and with the reason if the need is that of V8's generator", async () => {
    const [tight, ids] = await inChild(
      ({ writeSnapshot }, file) => {
        process.env.HEAPLINE_MEMORY_LIMIT = `${Math.round(process.memoryUsage.rss() / 2 ** 20) + 30}MB`;
        return Promise.all(
          [{}, { keepIds: true }].map((options) =>
            writeSnapshot({ file, ...options }).catch((error) => error.message),
          ),
        );
      },
      { args: [scratch()] },
    );
    assert.match(tight, /the stated limit has only.*HEAPLINE_MAX_PAUSE/);
    assert.match(ids, /with V8's generator, because .*keepIds/);
  });

  test('counts its file as memory in a folder that is kept there', async (t) => {
    const folder = scratch();
    const script = scriptOf(
      ({ writeSnapshot }, file) => {
        globalThis.rows = Array.from({ length: 1_000_000 }, (_, id) => ({ id, tags: [id] }));
        const memoryLimitBytes = process.memoryUsage.rss() + 140 * 2 ** 20;
        return writeSnapshot({ file, memoryLimitBytes }).catch((error) => error.message);
      },
      [folder],
    );
    const message = await withPrivateMount(folder, script, '1g');
    if (!message) return t.skip('this system allows no private mount');
    assert.match(message, /are kept in memory/);
  });

  test("has its heap where smaps does not show V8's advice, as under gVisor", async (t) => {
    const script = scriptOf(
      async ({ open, writeSnapshot }, folder) => {
        const fs = require('node:fs');
        const smaps = `/proc/${process.pid}/smaps`;
        fs.writeFileSync(`${folder}/smaps`, fs.readFileSync(smaps, 'utf8').replaceAll(' dc', ''));
        require('node:child_process').execFileSync('mount', ['--bind', `${folder}/smaps`, smaps]);
        const results = [];
        for (const engine of ['walker', 'v8']) {
          const { file, attempts } = await writeSnapshot({ file: folder, engine });
          results.push([attempts, (await open(file)).nodeCount > 10_000]);
        }
        return results;
      },
      [scratch()],
    );
    const results = await withPrivateMount(scratch(), script);
    if (!results) return t.skip('this system allows no private mount');
    assert.deepEqual(results, [
      [1, true],
      [1, true],
    ]);
  });
});
