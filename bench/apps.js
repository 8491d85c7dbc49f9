'use strict';
// Stock applications without a leak, built once in the cache folder.
const fs = require('node:fs');
const path = require('node:path');
const { cache, runQuietly } = require('../scripts/run.js');

const APPS = {
  Next: {
    packages: ['next@16', 'react@19', 'react-dom@19'],
    files: {
      'next.config.js': 'module.exports = { turbopack: { root: __dirname } };',
      'app/layout.js':
        'export default function Layout({ children }) { return <html><body>{children}</body></html>; }',
      'app/product/[id]/page.js': `export default async function Product({ params }) {
        const { id } = await params;
        return <ul>{Array.from({ length: 20 }, (_, i) => <li key={i}>Offer {i} for {id}</li>)}</ul>;
      }`,
    },
    build: ['node_modules/next/dist/bin/next', 'build'],
    start: ['node_modules/next/dist/bin/next', 'start'],
  },
  SvelteKit: {
    packages: [
      '@sveltejs/kit@2',
      '@sveltejs/adapter-node@5',
      '@sveltejs/vite-plugin-svelte@6',
      'svelte@5',
      'vite@7',
    ],
    type: 'module',
    files: {
      'svelte.config.js':
        "import adapter from '@sveltejs/adapter-node'; export default { kit: { adapter: adapter() } };",
      'vite.config.js':
        "import { sveltekit } from '@sveltejs/kit/vite'; export default { plugins: [sveltekit()] };",
      'src/app.html': '<html><head>%sveltekit.head%</head><body>%sveltekit.body%</body></html>',
      'src/routes/product/[id]/+page.server.js':
        'export const load = ({ params }) => ({ id: params.id, offers: [...Array(20).keys()] });',
      'src/routes/product/[id]/+page.svelte': `<script>let { data } = $props();</script>
        <ul>{#each data.offers as offer}<li>Offer {offer} for {data.id}</li>{/each}</ul>`,
    },
    build: ['node_modules/vite/bin/vite.js', 'build'],
    start: ['build/index.js'],
  },
  'Fastify with OpenTelemetry': {
    packages: [
      'fastify@5',
      '@opentelemetry/api',
      '@opentelemetry/sdk-node',
      '@opentelemetry/auto-instrumentations-node',
    ],
    files: {
      'server.js': `const { NodeSDK, tracing } = require('@opentelemetry/sdk-node');
        const { getNodeAutoInstrumentations } = require('@opentelemetry/auto-instrumentations-node');
        const exporter = { export: (spans, done) => done({ code: 0 }), shutdown: async () => {} };
        new NodeSDK({
          resourceDetectors: [],
          metricReaders: [],
          logRecordProcessors: [],
          spanProcessors: [new tracing.BatchSpanProcessor(exporter)],
          instrumentations: [getNodeAutoInstrumentations()],
        }).start();
        const app = require('fastify')();
        app.get('/product/:id', async ({ params }) => ({ id: params.id, offers: [...Array(20).keys()] }));
        app.listen({ port: Number(process.env.PORT), host: '127.0.0.1' });`,
    },
    start: ['server.js'],
  },
};

const env = {
  ...process.env,
  NEXT_TELEMETRY_DISABLED: '1',
  NUXT_TELEMETRY_DISABLED: '1',
  HOST: '127.0.0.1',
};

function buildApp(name, { packages, type, files, build, start } = APPS[name]) {
  const cwd = path.join(cache, 'apps', name.split(' ')[0].toLowerCase());
  const stamp = path.join(cwd, '.built');
  if (!fs.existsSync(stamp)) {
    const manifest = JSON.stringify({ private: true, type });
    for (const [file, text] of Object.entries({ ...files, 'package.json': manifest })) {
      fs.mkdirSync(path.dirname(path.join(cwd, file)), { recursive: true });
      fs.writeFileSync(path.join(cwd, file), text);
    }
    runQuietly('npm', ['install', '--no-audit', '--no-fund', ...packages], { cwd });
    if (build) runQuietly(process.execPath, build, { cwd, env });
    fs.writeFileSync(stamp, '');
  }
  return { cwd, env, command: [process.execPath, ...start] };
}

module.exports = { APPS, APP_NAMES: Object.keys(APPS), buildApp };
