'use strict';
// Scripts and maps are read in pieces. That must give what reading them whole gives, in little memory.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { AnyMap, eachMapping } = require('@jridgewell/trace-mapping');
const esbuild = require('esbuild');
const { analyze } = require('eslint-scope');
const { MapFile } = require('../lib/source/map-file.js');
const { Mappings } = require('../lib/source/mappings.js');
const { Approaches } = require('../lib/source/approaches.js');
const { Budget } = require('../lib/source/budget.js');
const { parsePiece } = require('../lib/source/parse.js');
const { PartialTree } = require('../lib/source/partial-tree.js');
const { Sources } = require('../lib/source/sources.js');
const { nodesIn, parse } = require('../lib/source/syntax.js');
const { writeBundle } = require('./support/bundle.js');
const { inChild, root, scratch } = require('./support/process.js');

const read = (name) => fs.readFileSync(path.join(root, 'node_modules', name), 'utf8');
const unlimited = (hasTypes = false) => ({ hasTypes, budget: new Budget({ main: Infinity }) });

// Where a statement without a semicolon ends depends on what follows it.
const outline = (program) =>
  nodesIn(program).map(({ type, start, end, parent }) =>
    [
      type,
      start,
      /Statement|Declaration|Definition/.test(type) ? '' : end,
      parent.type,
      parent.start,
    ].join(' '),
  );

function assertSameAsWhole(text) {
  const tree = new PartialTree(text, unlimited());
  assert.ok(tree.isPartial(tree.program));
  tree.parseAll(tree.program);
  const whole = parsePiece(text, [{ start: 0, end: text.length, inner: [] }], false);
  const [actual, expected] = [outline(tree.program), outline(whole)];
  const at = expected.findIndex((line, index) => line !== actual[index]);
  assert.equal(actual[at], expected[at]);
  assert.equal(actual.length, expected.length);
}

for (const name of [
  'lodash/lodash.js',
  'lodash/lodash.min.js',
  'react-dom/cjs/react-dom-server.node.production.js',
  'vue/dist/vue.esm-browser.prod.js',
  'prettier/plugins/markdown.js',
])
  test(`the pieces of ${name} add up to its whole tree`, () => assertSameAsWhole(read(name)));

test('so do those of code in which slashes, braces and line breaks mislead', () => {
  const tricky = [
    'if (a) /[}"]/.test(b)',
    'x = a++ / 2 + b.return / 3 + (c) / 4 + [d][0] / 5',
    'y = `${{ a: `}${"`"}` }.a}\\`, $ {`',
    'do { a() }\nwhile (b)',
    'if (a) { b() }\nelse c(), d(), e()',
    'var p = 1,\n  q = function () {}\nf(p), g(q)',
    'switch (a) { case 1: b(); c(); default: d() }',
    'try { a() } catch { b() }\nfinally { c() }',
    'z = class { static\n a = 1\n get\n b() { return /\\//g } }',
    'for (const k of {}.a) label: { continue }',
    "w = 'it\\'s // no comment' /* } */ // {",
  ];
  const text = Array.from({ length: 1500 }, (_, at) => tricky[(at * 7) % tricky.length]).join('\n');
  assertSameAsWhole(text);
  assertSameAsWhole(
    `#!/usr/bin/env node\nmain(function () {\n${text}\n}, "${'x'.repeat(5000)}")\n// ${'y'.repeat(5000)}`,
  );
});

test('a variable is found far from its use, with all of its uses, and stays the same object', () => {
  const filler = (name) =>
    Array.from({ length: 3000 }, (_, at) => `function ${name}${at}(e){return e+${at}}`).join('');
  const text = `var trail=[];${filler('f')}function drop(){trail.pop()}${filler('g')}function add(e){trail.push(e)}`;
  const syntax = parse(text, unlimited());
  const useIn = (name) =>
    nodesIn(syntax.functionAt(text.indexOf(`function ${name}(`))).find(
      (node) => node.name === 'trail',
    );
  const variable = syntax.variableOf(useIn('add'));
  assert.deepEqual([variable.identifiers[0].start, variable.references.length], [4, 3]);
  assert.ok(syntax.isPartial(syntax.program));
  syntax.functionsNamed('f1500');
  assert.equal(syntax.variableOf(useIn('drop')), variable);
});

for (const [name, before] of [
  ['a.mjs', "import a from './a.json' assert { type: 'json' };"],
  ['a.mjs', "import a from './a.json' with { type: 'json' }; await 1;"],
  ['a.mjs', "import source a from './a.wasm'; import.source('./b.wasm');"],
  ['a.js', '{ using a = f(); } /[\\p{L}--[a-z]]/v; /(?i:a)/; class A { static { #b in A } #b }'],
  ['a.cjs', 'with (Math) x = 010; if (x) return; new.target; <!-- a comment\n'],
  [
    'a.ts',
    'import type { A } from "a"; interface B<T> { c: T } declare const d: 1; abstract class E { abstract f(): void; g?: B<A> }',
  ],
])
  test(`a function is found in ${name} after ${before.trim()}`, () => {
    const typed = name.endsWith('.ts');
    const step = typed
      ? 'function step<T>(i: T): void { (kept as T[])!.push(i satisfies T); }'
      : 'function step(i) { kept.push(i); }';
    const text = `${before}\nconst kept = [];\n${step}`;
    const file = path.join(scratch(), name);
    fs.writeFileSync(file, text);
    const { syntax } = new Sources([]).script(file);
    const [{ expression }] = syntax.functionAt(text.indexOf('(i', text.indexOf('step'))).body.body;
    assert.equal(
      syntax.variableOf(expression.callee.object).identifiers[0].start,
      text.indexOf('kept'),
    );
    assert.equal(expression.arguments[0].name, 'i');
  });

test("a map's mappings are those that trace-mapping decodes", () => {
  const { map } = esbuild.transformSync(read('lodash/lodash.js'), {
    minify: true,
    lineLimit: 5000,
    sourcemap: true,
    sourcefile: 'ä.js',
  });
  const file = path.join(scratch(), 'a.js.map');
  // As some tools write it: with a byte order mark, and with slashes escaped.
  fs.writeFileSync(file, `\ufeff${map.replaceAll(/(?<!\\)\//g, '\\/')}`);
  const mapFile = new MapFile(file);
  const json = mapFile.outline();
  assert.deepEqual(
    [json.sources, mapFile.textOf(json.sourcesContent[0])],
    [['ä.js'], read('lodash/lodash.js')],
  );
  const mappings = new Mappings(mapFile, [
    { mappings: json.mappings, line: 0, column: 0, firstSource: 0, firstName: 0 },
  ]);
  let count = 0;
  eachMapping(
    new AnyMap(map),
    ({ generatedLine, generatedColumn, originalLine, originalColumn, name }) => {
      const found = mappings.at(
        mappings.indexAt({ line: generatedLine - 1, column: generatedColumn }),
      );
      assert.deepEqual(
        [found.originalLine + 1, found.originalColumn, json.names[found.name] ?? null],
        [originalLine, originalColumn, name],
      );
      count++;
    },
  );
  assert.ok(count > 20_000);
  assert.equal(mappings.count, count);
});

test('a hunt names the line in a bundle of 12 MB with a map, within a heap of 128 MB', async () => {
  const { file, source, line } = writeBundle(scratch(), 12);
  const { holder, callSite } = await inChild(
    async ({ findLeaks }, file) => (await findLeaks(require(file).step, { expiryMs: 0 })).leaks[0],
    { args: [file], flags: ['--max-old-space-size=128'] },
  );
  assert.deepEqual([holder, callSite.file, callSite.line], ['auditTrail', source, line]);
});
test('reading a holder in a real compiler stays within the budget, however far its calls lead', () => {
  const sources = new Sources([]);
  const script = sources.script(require.resolve('typescript'));
  const { syntax, code } = script;
  const checked = syntax.functionAt(
    code.text.indexOf('(', code.text.indexOf('function getSymbolLinks(')),
  );
  const approaches = new Approaches(sources, [script], []);
  const callers = new Set([checked]);
  for (const node of callers)
    for (const { from, conditions } of approaches.to({ script, node: node.body })) {
      conditions.forEach(approaches.comparisonsIn);
      if (from.node.parent && callers.size < 40) callers.add(from.node);
    }
  assert.ok(sources.budget.hasMissedBounds);
  assert.ok(syntax.nodesNear('').length < 60_000, `${syntax.nodesNear('').length} nodes`);
  const holder = nodesIn(checked).find(({ name }) => name === 'symbolLinks');
  assert.equal(syntax.variableOf(holder).defs[0].type, 'Variable');
});

for (const name of ['lodash/lodash.min.js', 'vue/dist/vue.esm-browser.prod.js'])
  test(`each name in ${name} is the variable that eslint-scope finds in the whole`, () => {
    const text = fs.readFileSync(path.join(root, 'node_modules', name), 'utf8');
    const whole = parsePiece(text, [{ start: 0, end: text.length, inner: [] }], false);
    const fallback = (node) => Object.keys(node).filter((key) => key !== 'parent');
    const uses = analyze(whole, { ecmaVersion: 2026, sourceType: 'module', fallback })
      .scopes.flatMap(({ references }) => references)
      .filter(({ resolved }, at) => resolved?.identifiers[0] && at % 211 === 0);
    assert.ok(uses.length > 30);
    for (const { identifier, resolved } of uses) {
      const syntax = parse(text, unlimited());
      const found = syntax.variableOf(syntax.nodesAround(identifier.start).at(-1));
      assert.equal(found?.identifiers[0].start, resolved.identifiers[0].start, identifier.name);
    }
  });
