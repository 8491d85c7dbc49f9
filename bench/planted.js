'use strict';
// Whether a leak that goes through a library, in a built application, is shown at the line that was
// written, and under the name of its variable.
//   ONLY=nuxt/rxjs npm run bench -- planted
const { spawnSync } = require('node:child_process');
const path = require('node:path');
const { root } = require('../scripts/run.js');
const { freePort } = require('../test/support/port.js');
const { APPS, buildApp } = require('./apps.js');

const LIBRARIES = ['rxjs@7', 'eventemitter3@5', 'nanostores@0.11', 'lodash-es@4', 'mitt@3'];
const STORES = `import { EventEmitter as NodeEmitter } from 'node:events';
import EventEmitter from 'eventemitter3';
import { memoize } from 'lodash-es';
import mitt from 'mitt';
import { atom } from 'nanostores';
import { Subject } from 'rxjs';
export const prices = new Subject();
export const stockEvents = new EventEmitter();
export const currency = atom('EUR');
export const labelOf = memoize((id) => 'Product ' + id + ' '.repeat(200));
export const cartBus = mitt();
export const settings = new NodeEmitter().setMaxListeners(0);
export const pause = () => new Promise((resolve) => setImmediate(resolve));
`;
/** By the kind in the URL: the variable, a line that cleans up after itself, and the one that leaks. */
const PLANTED = {
  rxjs: ['prices', 'prices.subscribe(show).unsubscribe();', 'prices.subscribe(show);'],
  eventemitter3: [
    'stockEvents',
    "stockEvents.on('sold', show).off('sold', show);",
    "stockEvents.on('sold', (n) => show(n));",
  ],
  nanostores: ['currency', 'currency.listen(show)();', 'currency.subscribe((n) => show(n));'],
  lodash: ['labelOf', "labelOf('home');", 'labelOf(id);'],
  mitt: ['cartBus', "cartBus.emit('seen', id);", "cartBus.on('change', show);"],
  node: [
    'settings',
    "settings.on('reload', show).off('reload', show);",
    "settings.on('change', show);",
  ],
};
const IMPORTED = `{ ${Object.values(PLANTED).map(([variable]) => variable)}, pause }`;
const BODY = [
  'const offers = Array.from({ length: 20 }, (_, i) => `Offer ${i} for ${id}`);',
  'const show = (price) => offers.length + price;',
  'await pause();',
  ...Object.entries(PLANTED).map(
    ([kind, [, harmless, leaky]]) => `if (kind === '${kind}') {\n  ${harmless}\n  ${leaky}\n}`,
  ),
].join('\n');

const nextApp = (page, flags) => ({
  ...APPS.Next,
  page,
  build: [...APPS.Next.build, ...flags],
  files: {
    'next.config.js':
      'module.exports = { turbopack: { root: __dirname }, experimental: { serverSourceMaps: true } };',
    'app/layout.js': APPS.Next.files['app/layout.js'],
    'stores.js': STORES,
    [page]: `import ${IMPORTED} from '../../../stores.js';
export default async function Product({ params }) {
const { kind, id } = await params;
${BODY}
return <ul>{offers.map((offer) => <li key={offer}>{offer}</li>)}</ul>;
}`,
  },
});

const BUILDS = {
  next: nextApp('app/[kind]/[id]/page.js', []),
  'next-webpack': nextApp('app/[kind]/[id]/page.js', ['--webpack']),
  nuxt: {
    packages: ['nuxt@3.17'],
    type: 'module',
    page: 'pages/[kind]/[id].vue',
    files: {
      'nuxt.config.js': 'export default { sourcemap: { server: true, client: false } };',
      'stores.js': STORES.replace(/.*node:events.*/, '').replace(
        'new NodeEmitter()',
        "new (process.getBuiltinModule('node:events'))()",
      ),
      'pages/[kind]/[id].vue': `<template><ul><li v-for="offer in offers">{{ offer }}</li></ul></template>
<script setup lang="ts">
import ${IMPORTED} from '../../stores.js';
const { kind, id } = useRoute().params as Record<string, string>;
${BODY.replace('await pause();', 'await Promise.resolve();')}
</script>`,
    },
    build: ['node_modules/nuxt/bin/nuxt.mjs', 'build'],
    start: ['.output/server/index.mjs'],
  },
  sveltekit: {
    ...APPS.SvelteKit,
    page: 'src/routes/[kind]/[id]/+page.server.js',
    files: {
      'svelte.config.js': APPS.SvelteKit.files['svelte.config.js'],
      'vite.config.js':
        "import { sveltekit } from '@sveltejs/kit/vite'; export default { plugins: [sveltekit()], build: { sourcemap: true }, ssr: { noExternal: true } };",
      'src/app.html': APPS.SvelteKit.files['src/app.html'],
      'src/lib/stores.js': STORES,
      'src/routes/[kind]/[id]/+page.server.js': `import ${IMPORTED} from '$lib/stores.js';
export async function load({ params: { kind, id } }) {
${BODY}
return { offers };
}`,
      'src/routes/[kind]/[id]/+page.svelte':
        '<script>let { data } = $props();</script><ul>{#each data.offers as offer}<li>{offer}</li>{/each}</ul>',
    },
  },
};

const buildPlanted = (name) =>
  buildApp(`planted-${name}`, {
    ...BUILDS[name],
    packages: [...BUILDS[name].packages, ...LIBRARIES],
  });

async function hunt(name, kind) {
  const { cwd, env, command } = buildPlanted(name);
  const port = await freePort();
  const url = `http://127.0.0.1:${port}/${kind}/{{i}}`;
  const { stdout, stderr } = spawnSync(
    process.execPath,
    [path.join(root, 'lib/cli/heapline.js'), 'hunt', '--json', '--url', url, '--', ...command],
    { cwd, env: { ...env, PORT: port }, encoding: 'utf8' },
  );
  if (!stdout) throw new Error(stderr);
  return { cwd, report: JSON.parse(stdout) };
}

function score(name, kind, { cwd, report }) {
  const { page, files } = BUILDS[name];
  const [variable, , leaky] = PLANTED[kind];
  const line = files[page].split('\n').indexOf(`  ${leaky}`) + 1;
  const { callSite, holder = '', declaredAt } = report.leaks[0] ?? {};
  const isAtLine = callSite?.file === path.join(cwd, page) && callSite.line === line;
  return {
    verdict: `${report.verdict} (${report.leaks.length})`,
    holder,
    isNamed: holder.startsWith(variable),
    isDeclared: path.basename(declaredAt?.file ?? '') === 'stores.js',
    line: `${isAtLine ? 'right' : 'wrong'}, ${callSite?.exact ? 'exact' : 'not exact'}`,
  };
}

module.exports = async function benchPlanted() {
  const rows = {};
  for (const name of Object.keys(BUILDS))
    for (const kind of Object.keys(PLANTED))
      if (new RegExp(process.env.ONLY ?? '').test(`${name}/${kind}`))
        rows[`${name}/${kind}`] = score(name, kind, await hunt(name, kind));
  console.table(rows);
};
module.exports.buildPlanted = buildPlanted;
