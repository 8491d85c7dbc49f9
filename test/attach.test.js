'use strict';
// `heapline attach` and one process: what it changes, and that the inspector never stays open.
const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const net = require('node:net');
const path = require('node:path');
const { describe, test } = require('node:test');
const { open } = require('heapline');
const { parseInspectorFlags } = require('../lib/attach/inspector-flags.js');
const { tcpSocketsOf } = require('../lib/attach/sockets.js');
const { readProc } = require('./support/armed.js');
const {
  fails,
  startGroup,
  startPlain,
  succeeds,
  until,
  visitorOf,
} = require('./support/attach.js');
const { freePort } = require('./support/port.js');
const { root, scratch, start } = require('./support/process.js');

const skip = process.platform !== 'linux';
const ORDERS =
  'class Order {}; globalThis.orders = Array.from({ length: 777 }, () => new Order());';
const COUNTING_SERVER = `
  globalThis.connections = 0;
  require('node:net').createServer((socket) => { connections++; socket.destroy(); }).listen(0, '127.0.0.1');`;

const listenersOf = (pid) => tcpSocketsOf(pid).filter(({ isListening }) => isListening);
const signalMasksOf = (pid) => readProc(`${pid}/status`).match(/^Sig(Cgt|Ign):.*/gm);

async function ordersIn(file) {
  const heap = await open(file);
  return (await heap.classes()).find(({ name }) => name === 'Order')?.count;
}

// Blocks the program in native code, and returns what lets it go on.
async function block(
  app,
  read = (pipe) => `require('node:child_process').execFileSync('cat', [${pipe}])`,
) {
  const pipe = path.join(scratch(), 'pipe');
  execFileSync('mkfifo', [pipe]);
  const answered = app.ask(`${read(JSON.stringify(pipe))}.length`);
  const writer = await fs.promises.open(pipe, 'w');
  return () => writer.close().then(() => answered);
}

describe('attaching', { skip, concurrency: 2 }, () => {
  test('arms a process, and changes nothing else', async (t) => {
    const app = await startPlain(t, ORDERS + COUNTING_SERVER);
    const state = async () => [
      signalMasksOf(app.pid),
      listenersOf(app.pid),
      await app.ask('[Reflect.ownKeys(globalThis).map(String), process.eventNames(), connections]'),
      await app.inspectorUrl(),
    ];
    await until(() => listenersOf(app.pid).length > 0);
    const before = await state();
    const { processes } = await succeeds('attach', app.pid);
    assert.deepEqual(
      processes.map(({ pid, threadIds, dir, wasArmed }) => [pid, threadIds, dir, wasArmed]),
      [[app.pid, [0], app.dir, false]],
    );
    assert.deepEqual(await state(), before);
    const { file } = await succeeds('capture', app.pid);
    assert.deepEqual([path.dirname(file), await ordersIn(file)], [app.dir, 777]);
  });

  test('does not keep a process alive', async (t) => {
    const app = await startPlain(t, 'process.exitCode = 5;');
    await succeeds('attach', app.pid);
    app.child.stdin.end();
    assert.equal((await app.ended).status, 5);
  });

  test('is done by capture --attach, once', async (t) => {
    const app = await startPlain(t, ORDERS);
    await fails(/Add --attach.*NOT_ARMED/, 'capture', app.pid);
    assert.equal(await ordersIn((await succeeds('capture', '--attach', app.pid)).file), 777);
    const profile = await succeeds(
      'capture',
      '--attach',
      app.pid,
      '--kind=profile',
      '--duration=9',
    );
    assert.equal((await open(profile.file)).kind, 'profile');
    assert.equal(app.stderr.match(/Debugger listening/g).length, 1);
  });

  test('again changes the settings that are given, and arms new Workers', async (t) => {
    const worker = (code) =>
      `new (require('node:worker_threads').Worker)(${JSON.stringify(code)}, { eval: true }).threadId;`;
    const say = (word) => `require('node:fs').writeSync(1, '${word}\\n');`;
    const app = await startPlain(t, worker(`${ORDERS} ${say('busy')} for (;;);`));
    await app.waitFor(/busy/);
    const dir = path.join(scratch(), 'a "folder"');
    assert.deepEqual(
      (await succeeds('attach', app.pid, '--dir', dir)).processes[0].threadIds,
      [0, 1],
    );
    await app.ask(worker(`${say('idle')} setInterval(() => {}, 1e6)`));
    await app.waitFor(/idle/);
    await succeeds('attach', app.pid, '--gzip');
    const { files } = await succeeds('capture', app.pid);
    assert.deepEqual(
      files.map(({ threadId, file }) => [threadId, path.dirname(file), path.extname(file)]),
      [2, 1, 0].map((threadId) => [threadId, dir, '.gz']),
    );
    assert.equal(await ordersIn(files[1].file), 777);
  });

  test('leaves a process that armed itself as it is', async (t) => {
    const app = await startPlain(t, `require(${JSON.stringify(root)}).arm();`);
    assert.equal((await succeeds('attach', app.pid)).processes[0].wasArmed, true);
    await fails(/ALREADY_STARTED/, 'attach', app.pid, '--redact');
    assert.doesNotMatch(app.stderr, /Debugger/);
  });

  test('works while the process is stuck in a loop', async (t) => {
    const app = await startPlain(t, ORDERS);
    app.ask("require('node:fs').writeSync(1, 'stuck'); for (;;);").catch(() => {});
    await app.waitFor(/stuck/);
    assert.equal(await ordersIn((await succeeds('capture', '--attach', app.pid)).file), 777);
    assert.deepEqual(listenersOf(app.pid), []);
  });

  for (const [phase, call] of Object.entries({
    poll: '((run) => run())',
    timers: 'setTimeout',
    check: 'setImmediate',
  })) {
    test(`leaves the inspector closed when a loop ends that was busy in its ${phase} phase`, async (t) => {
      const app = await startPlain(t, "const fs = require('node:fs');");
      // Any of the next turns could be as long as this one.
      const spin = `fs.writeSync(1, 'stuck\\n');
        while (!fs.existsSync('go'));
        (function look(urls) {
          urls.push(require('node:inspector').url() ?? 'closed');
          urls.length < 4 ? setImmediate(look, urls) : console.log('turns:', urls.join());
        })([]);`;
      app.ask(`void ${call}(() => { ${spin} })`);
      await app.waitFor(/stuck/);
      await succeeds('attach', app.pid);
      fs.writeFileSync(path.join(app.dir, 'go'), '');
      assert.equal((await app.waitFor(/turns: (.*)\n/))[1], 'closed,closed,closed,closed');
      assert.equal(await app.ask("process.listenerCount('internalMessage')"), 0);
    });
  }

  test('by several commands at once leaves the inspector closed', async (t) => {
    const app = await startPlain(t);
    await Promise.all([1, 2, 3].map(() => succeeds('attach', app.pid, '--timeout', '1m')));
    assert.equal(await app.inspectorUrl(), null);
  });

  test('finds the port wherever it was set', async (t) => {
    const title = "process.title = 'shop';";
    for (const [source, options] of [
      ['', { flags: ['--inspect-port', String(await freePort())] }],
      ['', { flags: [], env: { NODE_OPTIONS: `--inspect-port=localhost:${await freePort()}` } }],
      [`process.debugPort = ${await freePort()};`, {}],
      [title, {}],
    ]) {
      const app = await startPlain(t, source, options);
      await succeeds('attach', app.pid);
      assert.equal(await app.inspectorUrl(), null);
    }
  });

  test('leaves an inspector open that was open, and the application unasked', async (t) => {
    const port = await freePort();
    for (const [source, flags] of [
      ['', [`--inspect=${port}`]],
      ['', ['--inspect=127.0.0.1:0']],
      ["require('node:inspector').open(0);", ['--inspect-port=0']],
    ]) {
      const app = await startPlain(t, COUNTING_SERVER + source, { flags });
      const url = await app.inspectorUrl();
      await succeeds('attach', app.pid);
      assert.match(url, /^ws:/);
      assert.deepEqual([await app.inspectorUrl(), await app.ask('connections')], [url, 0]);
    }
  });

  for (const [ending, expected] of [
    ['SIGINT', 130],
    ['SIGKILL', null],
    ['its timeout', 2],
  ]) {
    test(`closes the inspector of a blocked process, even after ${ending}`, async (t) => {
      const app = await startPlain(t);
      const release = await block(app);
      const wakings = () => readProc(`${app.pid}/task/${app.pid}/status`).match(/^voluntary.*/m)[0];
      await until(() => /^State:\sS/m.test(readProc(`${app.pid}/status`)));
      const before = wakings();
      const timeout = ending === 'its timeout' ? '3s' : '1m';
      const command = start(process.execPath, [
        'lib/cli/heapline.js',
        'attach',
        app.pid,
        '--timeout',
        timeout,
      ]);
      // The signal wakes the main thread, which then goes on waiting.
      await until(() => wakings() !== before);
      if (ending.startsWith('SIG')) command.child.kill(ending);
      const { status, stderr } = await command.ended;
      assert.equal(status, expected);
      if (status === 2) assert.match(stderr, /blocked in native code.*NO_INSPECTOR/);
      await release();
      await app.waitFor(/Debugger listening/);
      await until(() => !visitorOf(app.pid));
      assert.equal(await app.inspectorUrl(), null);
      await fails(/NOT_ARMED/, 'capture', app.pid);
    });
  }
});

describe('attaching sends no signal', { skip, concurrency: 2 }, () => {
  async function isRefused(app, pattern) {
    await fails(pattern, 'attach', app.pid);
    assert.equal(await app.inspectorUrl(), null);
    assert.doesNotMatch(app.stderr, /Debugger|inspector/);
  }

  for (const others of [[], ['SIGHUP', 'SIGINT', 'SIGUSR2', 'SIGTERM', 'SIGWINCH']])
    test(`to a program with its own handler, among ${others.length} others`, async (t) => {
      const app = await startPlain(
        t,
        `for (const name of ${JSON.stringify([...others, 'SIGUSR1'])}) process.on(name, process.exit);`,
      );
      await isRefused(app, /left alone.*own handler.*NO_INSPECTOR/);
    });

  test('to another program, even one that is called node and catches it', async (t) => {
    const fake = path.join(scratch(), 'node');
    fs.copyFileSync('/bin/sh', fake);
    const app = startGroup(t, [fake, '-c', 'trap "echo hit" USR1; echo ready; read line; exit 7']);
    await app.waitFor(/ready/);
    await fails(/NOT_NODE/, 'attach', app.child.pid);
    app.child.stdin.end('\n');
    assert.deepEqual([(await app.ended).status, app.stdout], [7, 'ready\n']);
    await fails(/no process.*OUT_OF_REACH/, 'attach', app.child.pid);
    await fails(/no process.*OUT_OF_REACH/, 'attach', 0);
  });

  test('to a Node that it would kill', async (t) => {
    const source = "process.on('SIGUSR1', Object).off('SIGUSR1', Object);";
    await isRefused(await startPlain(t, source), /does not listen for SIGUSR1.*NO_INSPECTOR/);
  });

  const lacksFlag = !process.allowedNodeEnvironmentFlags.has('--disable-sigusr1');
  test('under --disable-sigusr1', { skip: lacksFlag }, async (t) => {
    const flags = ['--inspect-port=0', '--disable-sigusr1'];
    await isRefused(await startPlain(t, '', { flags }), /--disable-sigusr1.*NO_INSPECTOR/);
  });

  test('if the inspector would be exposed, or could not be closed', async (t) => {
    const env = { NODE_OPTIONS: '--inspect-port=0.0.0.0:0' };
    await isRefused(await startPlain(t, '', { flags: [], env }), /INSPECTOR_EXPOSED/);
    const flags = ['--inspect-port=0', '--inspect-publish-uid=stderr'];
    await isRefused(await startPlain(t, '', { flags }), /publish-uid.*NO_INSPECTOR/);
  });

  test("if the port is taken, and it leaves the port's owner alone", async (t) => {
    const port = await freePort();
    let connections = 0;
    const server = net.createServer((socket) => {
      connections++;
      socket.destroy();
    });
    await once(server.listen(port, '127.0.0.1'), 'listening');
    t.after(() => server.close());
    const app = await startPlain(t, '', { flags: [`--inspect-port=${port}`] });
    await isRefused(app, new RegExp(`port ${port}.*PORT_IN_USE`));
    assert.equal(connections, 0);
  });

  test('to a process in a synchronous read, which that would break', async (t) => {
    const app = await startPlain(t);
    const release = await block(app, (pipe) => `require('node:fs').readFileSync(${pipe})`);
    await until(() => /read/.test(readProc(`${app.pid}/wchan`)));
    await fails(/synchronous read.*NO_INSPECTOR/, 'attach', app.pid, '--timeout', '3s');
    await until(() => !visitorOf(app.pid));
    assert.equal(await release(), 0);
    assert.doesNotMatch(app.stderr, /Debugger/);
  });

  test('to a stopped process', async (t) => {
    const app = await startPlain(t);
    app.child.kill('SIGSTOP');
    await until(() => /^State:\sT/m.test(readProc(`${app.pid}/status`)));
    await fails(/kill -CONT/, 'attach', app.pid);
    app.child.kill('SIGCONT');
    assert.equal(await app.inspectorUrl(), null);
  });

  test('without a binary for that Node', async (t) => {
    const copy = scratch();
    for (const name of ['lib', 'package.json'])
      fs.cpSync(path.join(root, name), path.join(copy, name), { recursive: true });
    fs.symlinkSync(path.join(root, 'node_modules'), path.join(copy, 'node_modules'));
    const app = await startPlain(t);
    const args = [path.join(copy, 'lib/cli/heapline.js'), 'attach', app.pid];
    const { stderr } = await start(process.execPath, args).ended;
    assert.match(stderr, new RegExp(`ABI ${process.versions.modules}.*build.*MISSING`));
    assert.doesNotMatch(app.stderr, /Debugger/);
  });
});

test("the inspector's flags are read as Node reads them", () => {
  for (const [words, expected] of [
    ['', '127.0.0.1 9229 false'],
    ['--inspect', '127.0.0.1 9229 true'],
    ['--inspect-brk=0.0.0.0', '0.0.0.0 9229 true'],
    ['--inspect_port 7000', '127.0.0.1 7000 false'],
    ['--debug-port=[::1]:0', '[::1] 0 false'],
    ['--inspect-port=[::]', '[::] 9229 false'],
    ['--inspect-port=host1:1 --inspect=2', 'host1 2 true'],
    ['--inspector --inspect-publish-uid=http', '127.0.0.1 9229 false'],
  ]) {
    const { host, port, opensAtStart, hidesUrl } = parseInspectorFlags(words.split(' '));
    assert.deepEqual([`${host} ${port} ${opensAtStart}`, hidesUrl], [expected, false], words);
  }
});
