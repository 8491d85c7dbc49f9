'use strict';
// Runs the manual's `js` and `sh` blocks, each page's in order and in one folder. Blocks marked
// `shell` need what a test cannot have, such as a cluster or a framework's build.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { describe, test } = require('node:test');
const { freePort } = require('./support/port.js');
const { cli, root, start } = require('./support/process.js');
const { projectOf } = require('./support/project.js');

const read = (file) => fs.readFileSync(path.join(root, file), 'utf8');
const pages = [
  'README.md',
  ...fs
    .readdirSync(path.join(root, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
const blocksOf = (page) => [...read(page).matchAll(/^```(js|sh)\n([^]*?)^```/gm)];

function commandFor(language, text, folder) {
  if (language === 'sh') {
    const npx = `npx() { shift; "${process.execPath}" node_modules/heapline/lib/cli/heapline.js "$@"; }`;
    return ['bash', ['-ec', `${npx}\n${text}`]];
  }
  const isJest = text.includes('expect(');
  const file = /^import /m.test(text) ? 'example.mjs' : 'example.test.js';
  fs.writeFileSync(path.join(folder, file), text);
  const jest = [
    path.join(root, 'node_modules/jest/bin/jest.js'),
    '--config={"transform":{}}',
    '--no-cache',
  ];
  return [process.execPath, isJest ? jest : [file]];
}

describe('the examples work', { concurrency: 2, skip: process.platform === 'win32' }, () => {
  for (const page of pages.filter((one) => blocksOf(one).length > 0)) {
    test(page, async () => {
      const [cwd, port] = [projectOf('docs-app'), await freePort()];
      for (const [, language, text] of blocksOf(page)) {
        const command = commandFor(language, text.replaceAll(':3000', `:${port}`), cwd);
        const { status, stdout, stderr } = await start(...command, {
          cwd,
          env: { PORT: port, CI: '' },
        }).ended;
        assert.equal(status, 0, text + stdout + stderr);
      }
    });
  }
});

test('links lead somewhere', () => {
  const anchorOf = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-');
  for (const page of pages) {
    for (const [link, file, anchor] of read(page).matchAll(/\]\((?!http)([^)#]*)#?([^)]*)\)/g)) {
      const text = read(file ? path.join(path.dirname(page), file) : page);
      const anchors = [...text.matchAll(/^#+ (.*)/gm)].map((match) => anchorOf(match[1]));
      assert.ok(!anchor || anchors.includes(anchor), `${page}: ${link}`);
    }
  }
});

test('every function, command, flag and error code is in the manual', async () => {
  const missingFrom = (page, names) =>
    [...new Set(names)].filter((name) => !read(page).includes(name));
  assert.deepEqual(missingFrom('docs/api.md', Object.keys(require('heapline'))), []);
  const commands = (await cli('--help')).stdout
    .split('Commands:')[1]
    .match(/(?<=^ {2})(?!help)[a-z]+/gm);
  const helps = await Promise.all(commands.map((command) => cli(command, '--help')));
  const flags = helps.flatMap(({ stdout }) => stdout.match(/(?<=^ {2}(-\w, )?)--[\w-]+/gm));
  assert.deepEqual(
    missingFrom('docs/cli.md', [...commands.map((name) => `## ${name}`), ...flags]),
    [],
  );
  const sources = ['lib', 'src'].flatMap((folder) =>
    require('../scripts/gyp-inputs.js').filesIn(path.join(root, folder)),
  );
  const codes = sources.flatMap(
    (file) => fs.readFileSync(file, 'utf8').match(/(?<=Error\(\s*['"])[A-Z_]{4,}(?=['"])/g) ?? [],
  );
  assert.ok(codes.length > 30);
  assert.deepEqual(missingFrom('docs/errors.md', codes), []);
});
