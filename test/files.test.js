'use strict';
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { pathToFileURL } = require('node:url');
const v8 = require('node:v8');
const { gunzipSync } = require('node:zlib');
const { open, releaseIds, startSampling, startTracking, writeSnapshot } = require('heapline');
const { coded } = require('./support/assert.js');
const { isPosix, resultOf, scratch, scriptOf, start } = require('./support/process.js');

const WRITERS = {
  snapshot: (options) => writeSnapshot({ mode: 'inline', ...options }),
  timeline: (options) => startTracking({ stacks: false }).stop(options),
  profile: (options) => startSampling().stop(options),
};

for (const [kind, write] of Object.entries(WRITERS)) {
  test(`a ${kind} gets a private file with a default name, gzipped on request`, async () => {
    const folder = scratch();
    const { file } = await write({ file: folder, gzip: true });
    assert.match(
      path.basename(file),
      new RegExp(`^heapline-\\d{8}T\\d{6}\\.\\d{3}Z-${process.pid}-0\\.heap${kind}\\.gz$`),
    );
    assert.deepEqual(fs.readdirSync(folder), [path.basename(file)]);
    if (isPosix) assert.equal(fs.statSync(file).mode & 0o777, 0o600);
    assert.ok(JSON.parse(gunzipSync(fs.readFileSync(file)))[kind === 'profile' ? 'head' : 'nodes']);
    assert.equal((await open(file)).kind, kind);
  });
}

test('writeSnapshot reports its file, and writes through a link', { skip: !isPosix }, async () => {
  const folder = scratch();
  const target = path.join(folder, 'größe 堆.heapsnapshot');
  fs.writeFileSync(target, 'old');
  fs.symlinkSync(target, path.join(folder, 'link'));
  const result = await writeSnapshot({
    file: pathToFileURL(path.join(folder, 'link')),
    mode: 'inline',
    engine: 'v8',
  });
  assert.deepEqual(
    { ...result, pauseMs: result.pauseMs > 0 },
    {
      file: path.join(folder, 'link'),
      mode: 'inline',
      engine: 'v8',
      pauseMs: true,
      attempts: 1,
      bytes: fs.statSync(target).size,
    },
  );
  assert.ok(fs.lstatSync(result.file).isSymbolicLink());
});

test('an unwritable path is refused early, and the recording goes on', async () => {
  const file = path.join(scratch(), 'missing/out');
  await assert.rejects(
    writeSnapshot({ file }),
    coded('UNWRITABLE', /missing.*(No such file|cannot find)/),
  );
  if (isPosix)
    await assert.rejects(
      writeSnapshot({ file: '/dev/null' }),
      coded('UNWRITABLE', /not a regular file/),
    );
  for (const startRecorder of [startSampling, startTracking]) {
    assert.throws(() => startRecorder({ file }), coded('UNWRITABLE'));
    const recorder = startRecorder();
    await assert.rejects(recorder.stop({ file }), coded('UNWRITABLE'));
    assert.ok(fs.existsSync((await recorder.stop({ file: scratch() })).file));
  }
});

test(
  'after a failed write nothing partial remains, and stop can be called again',
  { skip: !isPosix },
  async () => {
    const folder = scratch();
    const script = scriptOf(
      async ({ startSampling, startTracking, writeSnapshot }, folder) => {
        const fs = require('node:fs');
        const file = `${folder}/out`;
        fs.writeFileSync(file, 'earlier');
        const tracker = startTracking();
        const sampler = startSampling({ interval: 16 });
        globalThis.kept = Array.from({ length: 5000 }, (_, id) => ({ id }));
        tracker.mark('made');
        const codes = [];
        for (const write of [
          () => sampler.stop({ file }),
          () => tracker.stop({ file }),
          () => writeSnapshot({ file, gzip: true }),
        ]) {
          codes.push(await write().catch((error) => error.code));
        }
        const left = [fs.readdirSync(folder), fs.readFileSync(file, 'utf8')];
        return {
          codes,
          left,
          sampled: (await sampler.stop()).totalBytes > 1e5,
          label: (await tracker.stop()).timeline()[0].label,
        };
      },
      [folder],
    );
    // A limit on file size fails a write halfway, as a full disk does.
    const result = resultOf(
      await start('sh', ['-c', 'ulimit -f 16; exec "$@"', 'sh', process.execPath, script]).ended,
    );
    assert.deepEqual(result, {
      codes: Array(3).fill('ERR_HEAPLINE_WRITE_FAILED'),
      left: [['out'], 'earlier'],
      sampled: true,
      label: 'made',
    });
  },
);

test('ids are cleared after a capture, which ends move tracking, unless keepIds asks for them', async () => {
  const folder = scratch();
  class Witness {}
  const witness = new Witness();
  const read = async (file) => {
    const heap = await open(file);
    const { key } = (await heap.classes({ filter: /^Witness$/ })).find(
      (row) => !row.key.startsWith(','),
    );
    return {
      id: (await heap.instances({ classKey: key }))[0].id,
      epoch: /"idEpoch":"(.*?)"/.exec(fs.readFileSync(file, 'latin1'))?.[1],
    };
  };
  const capture = async (options) =>
    read((await writeSnapshot({ file: folder, mode: 'inline', ...options })).file);
  const first = await capture({ keepIds: true });
  await startTracking({ stacks: false }).stop();
  assert.deepEqual(await capture(), first);
  releaseIds();
  assert.notEqual((await capture()).epoch, first.epoch);

  // V8 numbers from 1 again after a clearing, so the ids of Node's own snapshot have no large gap.
  await startTracking().stop();
  const { nodes, snapshot } = JSON.parse(
    fs.readFileSync(v8.writeHeapSnapshot(path.join(folder, 'node')), 'utf8'),
  );
  const { length } = snapshot.meta.node_fields;
  const ids = nodes.filter((id, at) => at % length === 2 && id % 2 === 1).sort((a, b) => a - b);
  assert.ok(ids.at(-1) - 2 * ids.length < 200, `${ids.length} objects, up to id ${ids.at(-1)}`);
  assert.ok(witness);
});
