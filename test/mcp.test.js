'use strict';
// `heapline mcp`, with the SDK's own client.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { describe, test } = require('node:test');
const { Client } = require('@modelcontextprotocol/sdk/client/index.js');
const { StdioClientTransport } = require('@modelcontextprotocol/sdk/client/stdio.js');
const esbuild = require('esbuild');
const { assertStopped } = require('./support/hunt-command.js');
const { freePort } = require('./support/port.js');
const { hasWalker, node, root, scratch, start } = require('./support/process.js');
const { projectOf } = require('./support/project.js');

async function connect(t, ...flags) {
  const client = new Client({ name: 'test', version: '1' });
  const args = [path.join(root, 'lib/cli/heapline.js'), 'mcp', ...flags];
  await client.connect(new StdioClientTransport({ command: process.execPath, args }));
  t.after(() => client.close());
  async function call(name, input, options) {
    const request = { name, arguments: input };
    const { content, isError } = await client.callTool(request, undefined, {
      timeout: 170_000,
      ...options,
    });
    assert.ok(content[0].text.length < 5100);
    if (isError) throw new Error(content[0].text);
    return content[0].text;
  }
  return { client, call };
}

const reportIn = (text) => /^Report, for compare: (.*)/.exec(text)[1];

describe('heapline mcp', { concurrency: 2 }, () => {
  test('finds a leak in a built app, and shows that its fix works', async (t) => {
    const { call } = await connect(t);
    const [cwd, port] = [projectOf('built-app'), await freePort()];
    const source = path.join(cwd, 'server.js');
    async function buildAndHunt(name, options) {
      const outfile = path.join(cwd, 'dist', name);
      esbuild.buildSync({
        entryPoints: [source],
        outfile,
        bundle: true,
        minify: true,
        sourcemap: true,
        platform: 'node',
      });
      const command = [process.execPath, outfile, String(port)];
      return call('hunt', { cwd, command, url: `http://127.0.0.1:${port}/zq{{i}}` }, options);
    }
    const messages = [];
    const found = await buildAndHunt('a1.js', {
      onprogress: ({ message }) => messages.push(message),
    });
    assert.match(found, /LEAK[^]*pagesByVisitor keeps[^]*server\.js:8:/);
    assert.match(messages.join(), /\d requests/);

    const [, file, selector] = /heapline inspect (\S+) (\S+)/.exec(found);
    const entries = await call('inspect', { file, selector: `${selector}[*]`, top: 1 });
    assert.match(entries, /visitor: 'redacted_\d+'/);
    assert.doesNotMatch(entries, /ZQ\d/);

    const text = fs.readFileSync(source, 'utf8');
    fs.writeFileSync(source, `// The lines move.\nconsole.log(process.argv.length);\n${text}`);
    const compare = async (after) =>
      call('compare', { before: reportIn(found), after: reportIn(after) });
    assert.match(await compare(await buildAndHunt('b2.js')), /1 remaining\.\n/);
    fs.writeFileSync(
      source,
      text.replace('  return page', '  pagesByVisitor.delete(visitor);\n$&'),
    );
    assert.match(await compare(await buildAndHunt('c3.js')), /1 fixed\.\n/);
  });

  test('marks the tools that start or attach to a process', async (t) => {
    const { tools } = await (await connect(t)).client.listTools();
    assert.ok(tools.length <= 8);
    assert.deepEqual(
      tools.filter(({ annotations }) => !annotations.readOnlyHint).map(({ name }) => name),
      ['hunt', 'diagnose', 'run', 'capture'],
    );
  });

  test('shows data only if it was started with --strings, and pages a long answer', async (t) => {
    const file = path.join(scratch(), 'shop.heapsnapshot');
    await node([path.join(root, 'test/fixtures/shop-heap.js'), file]);
    const [hiding, showing] = [await connect(t), await connect(t, '--strings')];
    const question = { file, selector: 'orders[*].region', top: 300 };
    assert.doesNotMatch(await hiding.call('inspect', question), /north-0|draft\/5/);
    assert.doesNotMatch(await hiding.call('summarise', { file }), /north-0|draft\/5/);
    const pages = [await showing.call('inspect', question)];
    for (let cursor; (cursor = /cursor (\d+)/.exec(pages.at(-1))?.[1]);)
      pages.push(await showing.call('more', { cursor: Number(cursor) }));
    assert.ok(pages.length > 2);
    assert.equal(pages.join('\n').match(/=> '\w+-\d-of-the-long-river'/g).length, 300);
    const stored = path.join(root, 'test/fixtures/report-v1.json');
    await assert.rejects(
      hiding.call('compare', { before: stored, after: stored }),
      /may have the program's data/,
    );
    assert.match(await showing.call('compare', { before: stored, after: stored }), /remaining/);
  });

  test('answers a failure with its cause, and goes on', async (t) => {
    const { call } = await connect(t);
    await assert.rejects(
      call('summarise', { file: 'missing.heapsnapshot' }),
      /ERR_HEAPLINE_UNREADABLE/,
    );
    await assert.rejects(call('hunt', { command: ['node'], url: 'nowhere' }), /Expected a URL/);
    await assert.rejects(call('more', { cursor: 7 }), /No answer goes on/);
  });

  test('a call that is cancelled stops what it started', async (t) => {
    const { call } = await connect(t);
    const [pidFile, cancel] = [path.join(scratch(), 'pid'), new AbortController()];
    const script = `require('fs').writeFileSync(process.argv[1], String(process.pid)); setInterval(() => {}, 1000)`;
    const command = [process.execPath, '-e', script, pidFile];
    const onprogress = () => fs.existsSync(pidFile) && cancel.abort();
    const name = hasWalker ? 'run' : 'hunt';
    const input = { command, ...(!hasWalker && { url: `http://127.0.0.1:${await freePort()}/` }) };
    await assert.rejects(call(name, input, { signal: cancel.signal, onprogress }), /abort/i);
    await assertStopped(pidFile);
  });

  test("a command's own output stays out of the protocol", { skip: !hasWalker }, async (t) => {
    const { call } = await connect(t);
    const command = [process.execPath, '-e', 'console.log("zq" + 42); process.stdin.resume()'];
    assert.match(await call('run', { command }), /^Report, for compare: .*\n\nCLEAN(?![^]*zq42)/);
  });

  test(
    'observes a running server, and keeps its heap for questions',
    { skip: !hasWalker },
    async (t) => {
      const { call } = await connect(t);
      const script = `const visits = []; setInterval(() => visits.push(Array.from({ length: 200 }, () => ({ visits }))), 5); console.log('ready')`;
      const cwd = scratch();
      fs.writeFileSync(path.join(cwd, 'server.js'), script);
      const server = start(
        process.execPath,
        ['--inspect-port=' + (await freePort()), 'server.js'],
        { cwd },
      );
      t.after(() => server.child.kill());
      await server.waitFor(/ready/);
      const found = await call('diagnose', {
        pid: server.child.pid,
        maxSeconds: 20,
        snapshot: true,
      });
      const [, file] = /heapline inspect (\S+) visits$/.exec(found);
      assert.match(
        await call('inspect', { file, selector: 'visits', depth: 0 }),
        /^It has [\d,]+ entries/,
      );
      assert.deepEqual(fs.readdirSync(cwd), ['server.js']);
      const [, captured] = /: (.*)/.exec(await call('capture', { pid: server.child.pid }));
      assert.match(await call('summarise', { file: captured }), /visits holds/);
    },
  );
});
