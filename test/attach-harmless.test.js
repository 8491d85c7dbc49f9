'use strict';
// Attaching must not change what the process does, and must not give the signal where that would kill.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const net = require('node:net');
const path = require('node:path');
const { describe, test } = require('node:test');
const { binaryPath } = require('../lib/native/binary-path.js');
const { fails, startGroup, startPlain, succeeds, until } = require('./support/attach.js');
const { cli, hasWalker, inChild, node, root, scratch, start } = require('./support/process.js');

const options = { skip: process.platform !== 'linux', concurrency: 2 };
const withLimit = (descriptors) => ['sh', '-c', `ulimit -n ${descriptors}; exec "$@"`, 'sh'];

describe('attaching', options, () => {
  test('loads one file and no module, between two turns of a busy loop', async (t) => {
    const app = await startPlain(
      t,
      `const { dlopen } = process;
      globalThis.loads = [];
      globalThis.isAtWork = false;
      process.dlopen = (addon, file) => (loads.push([file, isAtWork]), dlopen(addon, file));
      (function work() {
        isAtWork = true;
        for (const end = Date.now() + 2; Date.now() < end; );
        isAtWork = false;
        setImmediate(work);
      })();`,
    );
    const modules = () => app.ask('[Object.keys(require.cache), process.moduleLoadList]');
    await modules();
    const before = await modules();
    await succeeds('attach', app.pid);
    assert.deepEqual(await app.ask('loads'), [[binaryPath, false]]);
    assert.deepEqual(await modules(), before);
  });

  test('changes no answer of a server with Workers, vm timeouts and file work', async () => {
    const { status, stdout, stderr } = await node(['scripts/stress-attach.js', '8']);
    assert.equal(status, 0, stderr);
    assert.match(stdout, /all [1-9]\d* answers were right/);
  });

  test('ends a script whose timeout has been used up', async (t) => {
    // Node's answer to the signal calls this listener in an interrupt, where the timeout then hits it.
    const app = await startPlain(
      t,
      `const fs = require('node:fs');
      let [isInScript, hasSignal, code] = [false, false];
      process.once('internalMessage', () => { hasSignal = true; while (isInScript); });
      const begin = () => { isInScript = true; fs.writeSync(1, 'begun\\n'); };
      // A busy machine can take longer than one timeout to start the command.
      globalThis.runScript = () => {
        while (!hasSignal)
          try {
            require('node:vm').runInNewContext('begin(); for (;;);', { begin }, { timeout: 2000 });
          } catch (error) { [isInScript, code] = [false, error.code]; }
        return code;
      };`,
    );
    const answer = app.ask('runScript()');
    await app.waitFor(/begun/);
    await succeeds('attach', app.pid, '--timeout', '1m');
    assert.equal(await answer, 'ERR_SCRIPT_EXECUTION_TIMEOUT');
    assert.equal(await app.inspectorUrl(), null);
  });

  test('lets scripts with short timeouts go on ending, whichever of its steps one hits', async (t) => {
    const source = `const script = new (require('node:vm').Script)('for (;;);');
      globalThis.timeouts = 0;
      (function next() {
        try { script.runInThisContext({ timeout: 5 }); } catch { timeouts++; }
        setImmediate(next);
      })();`;
    for (let round = 0; round < 8; round++) {
      const app = await startPlain(t, source);
      await succeeds('attach', app.pid, '--timeout', '1m');
      const before = await app.ask('timeouts');
      await until(async () => (await app.ask('timeouts')) > before);
      app.child.kill('SIGKILL');
    }
  });

  test('outlives a timeout that hits inside the binary', async () => {
    const codes = await inChild(
      (_, binary) => {
        const endless = {
          get() {
            for (;;);
          },
        };
        const codeOf = (work) => {
          try {
            require('node:vm').runInNewContext('work()', { work }, { timeout: 200 });
          } catch (error) {
            return error.code;
          }
        };
        const inCall = codeOf(() => require(binary).arm(new Proxy({}, endless)));
        Object.defineProperty(process, 'config', endless);
        return [inCall, codeOf(() => process.dlopen({ exports: {} }, binary))];
      },
      { args: [binaryPath] },
    );
    assert.deepEqual(codes, new Array(2).fill('ERR_SCRIPT_EXECUTION_TIMEOUT'));
  });

  test('ends a Worker whose termination has hit the loading', async (t) => {
    const worker = `const { parentPort } = require('node:worker_threads');
      const { dlopen } = process;
      process.dlopen = () => { process.dlopen = dlopen; parentPort.postMessage('loading'); for (;;); };
      parentPort.postMessage('spinning');
      for (;;);`;
    const app = await startPlain(
      t,
      `const worker = new (require('node:worker_threads').Worker)(${JSON.stringify(worker)}, { eval: true });
      worker.on('message', (what) =>
        what === 'loading' ? worker.terminate().then(() => console.log('ended')) : console.log(what));`,
    );
    await app.waitFor(/spinning/);
    await succeeds('attach', app.pid);
    await app.waitFor(/ended/);
  });

  test('warns if something else has connected to the inspector, and only then', async (t) => {
    const app = await startPlain(t, "const fs = require('node:fs');");
    const quiet = await cli('attach', app.pid);
    assert.deepEqual([quiet.status, quiet.stderr], [0, '']);
    // The program holds up its own loading until the stranger has come and gone.
    const hold = `process.dlopen = ((dlopen) => (...args) => {
      while (!fs.existsSync('gone'));
      return dlopen(...args);
    })(process.dlopen), 0`;
    await app.ask(hold);
    const attached = cli('attach', app.pid, '--timeout', '1m');
    const [, port] = await app.waitFor(/listening on [^]*listening on ws:\/\/127\.0\.0\.1:(\d+)/);
    const stranger = net.connect(Number(port), '127.0.0.1').resume();
    await new Promise((resolve) => stranger.once('connect', resolve));
    const { localPort } = stranger;
    await new Promise((resolve) => stranger.end().once('close', resolve));
    fs.writeFileSync(path.join(app.dir, 'gone'), '');
    assert.match(
      (await attached).stderr,
      new RegExp(`Something else connected.* port ${localPort}\\.`),
    );
  });

  test('is not put off by handlers for other signals', async (t) => {
    const app = await startPlain(
      t,
      "for (const name of ['SIGINT', 'SIGUSR2']) process.on(name, Object);",
    );
    assert.deepEqual((await succeeds('attach', app.pid)).processes[0].threadIds, [0]);
  });

  test('names a deleted working directory, which only captures need', async (t) => {
    const folder = path.join(scratch(), 'release-1');
    fs.mkdirSync(folder);
    const app = await startPlain(t, `process.chdir(${JSON.stringify(folder)});`);
    fs.rmdirSync(folder);
    await fails(/working directory has been deleted.*UNWRITABLE/, 'attach', app.pid);
    assert.doesNotMatch(app.stderr, /Debugger/);
    if (hasWalker) {
      assert.equal((await cli('diagnose', app.pid, '--for', '1s')).status, 3);
      await fails(/working directory has been deleted.*UNWRITABLE/, 'capture', app.pid);
    }
    await succeeds('attach', app.pid, '--dir', app.dir);
    assert.equal(path.dirname((await succeeds('capture', app.pid)).file), app.dir);
  });

  test('names --no-addons, before the signal if the flag can be seen', async (t) => {
    for (const [source, signals] of [
      ['', 0],
      ["process.title = 'shop';", 1],
    ]) {
      const app = await startPlain(t, source, { flags: ['--inspect-port=0', '--no-addons'] });
      await fails(/runs with --no-addons.*ATTACH_FAILED/, 'attach', app.pid);
      assert.equal(await app.inspectorUrl(), null);
      assert.equal(app.stderr.match(/Debugger listening/g)?.length ?? 0, signals);
    }
  });
});

describe('a process that is short of descriptors', options, () => {
  const OPEN = "globalThis.open = () => require('node:fs').openSync('/dev/null');";

  for (const spare of [0, 6])
    test(`gets no signal with ${spare} left`, async (t) => {
      const app = await startPlain(t, OPEN, { via: withLimit(200) });
      await app.ask(`const all = []; try { for (;;) all.push(open()); } catch {}
        all.slice(0, ${spare}).forEach((fd) => require('node:fs').closeSync(fd))`);
      await fails(/of the 200 descriptors.*prlimit.*NO_DESCRIPTORS/, 'diagnose', app.pid);
      assert.equal(await app.ask('1 + 1'), 2);
      assert.doesNotMatch(app.stderr, /Debugger/);
    });

  test('is not said to have ended when it reaches its limit', { skip: !hasWalker }, async (t) => {
    const app = await startPlain(t, OPEN, { via: withLimit(200) });
    const command = start(process.execPath, [
      'lib/cli/heapline.js',
      'diagnose',
      app.pid,
      '--for',
      '1m',
    ]);
    await command.waitFor(/observing/);
    await app.ask('void setInterval(() => { try { open(); } catch {} }, 20)');
    const { status, stdout, stderr } = await command.ended;
    assert.match((stdout + stderr).replace(/\s+/g, ' '), /of the 200 descriptors/);
    assert.doesNotMatch(stdout + stderr, /ended/);
    assert.notEqual(status, 0);
  });
});

describe('a Node with pointer compression', { skip: options.skip }, () => {
  const NAME = 'v8_enable_pointer_compression';

  // No such Node is packaged, so this is a copy of ours that says it is one.
  function fakeNode() {
    const maps = fs.readFileSync('/proc/self/maps', 'utf8');
    const library = /\/.*\/libnode\.so.*/.exec(maps)?.[0];
    const folder = scratch();
    const copy = path.join(folder, path.basename(library ?? 'node'));
    const bytes = fs.readFileSync(library ?? process.execPath);
    const key = `"${NAME}": `;
    bytes.write('1', bytes.indexOf(key) + key.length);
    fs.writeFileSync(copy, bytes, { mode: 0o755 });
    return library ? { file: process.execPath, env: { LD_PRELOAD: copy } } : { file: copy };
  }

  test('gets no signal', async (t) => {
    const { file, env } = fakeNode();
    const app = startGroup(
      t,
      [file, '--inspect-port=0', '-e', "console.log('up'); setInterval(Object, 1e6)"],
      { env },
    );
    await app.waitFor(/up/);
    await fails(/with pointer compression.*BINARY_MISSING/, 'attach', app.child.pid);
    assert.doesNotMatch(app.stderr, /Debugger/);
  });

  test('gets no function from our binary, however it loads it', async () => {
    const program = `const { config } = process;
      Object.defineProperty(process, 'config', { value: { variables: { ...config.variables, ${NAME}: 1 } } });
      console.log(Object.values(require(${JSON.stringify(binaryPath)})).filter((one) => typeof one === 'function').length);
      require(${JSON.stringify(root)}).forceGC();`;
    const { stdout, stderr } = await node(['-e', program]);
    assert.equal(stdout, '0\n');
    assert.match(stderr, /no binary for .*pointer-compression/);
  });
});

describe('a Worker that starts during diagnose', { ...options, skip: !hasWalker }, () => {
  const BUSY =
    'setInterval(() => { for (let i = 0; i < 50; i++) globalThis.junk = new Array(200).fill(i); }, 10);';
  const LEAK =
    'const kept = []; setInterval(() => { for (let i = 0; i < 40; i++) kept.push(new Array(36).fill(i)); }, 10);';

  async function reportWith(t, source, startOptions, seconds) {
    const app = await startPlain(t, source + BUSY, startOptions);
    const args = ['lib/cli/heapline.js', 'diagnose', app.pid, '--for', `${seconds}s`, '--json'];
    const command = start(process.execPath, args);
    await command.waitFor(/observing/);
    await app.ask(
      `void new (require('node:worker_threads').Worker)(${JSON.stringify(LEAK)}, { eval: true })`,
    );
    return { app, report: JSON.parse((await command.ended).stdout) };
  }

  for (const [how, flags] of [
    ['is attached to', ['--inspect-port=0']],
    ['arms itself', ['-r', path.join(root, 'lib/register.js')]],
  ])
    test(`${how}, and its leak is found`, async (t) => {
      const { report } = await reportWith(t, '', { flags }, 24);
      const found = report.leaks.map(({ holder, thread }) => [holder, thread.threadId]);
      assert.deepEqual(found, [['kept', 1]], report.reason);
    });

  test('rules out clean if it cannot be followed, and is named', async (t) => {
    const { app, report } = await reportWith(t, `require(${JSON.stringify(root)}).arm();`, {}, 12);
    assert.notEqual(report.verdict, 'clean');
    assert.match(report.notes.join(), /has a Worker that was not seen.*thread \d+/);
    assert.doesNotMatch(app.stderr, /Debugger/);
  });
});
