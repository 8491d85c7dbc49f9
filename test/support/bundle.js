'use strict';
// A large minified bundle with a map, whose `step` leaks.
const fs = require('node:fs');
const path = require('node:path');
const esbuild = require('esbuild');

const MODULE_BYTES = 10_000; // Once it is minified.

const handlerOf = (module, at) => `
function handler${module}_${at}(order, settings) {
  const items = [];
  for (const entry of order.entries)
    if (entry.weight > ${at}) items.push({ name: entry.name + '_${module}_${at}', weight: entry.weight * settings.factor });
  if (items.length > settings.limit) throw new Error('too many items in ${module} ${at}');
  return { items, total: items.reduce((sum, item) => sum + item.weight, 0) };
}`;

// The leak's variable is at the bundle's start, and its use at the end. All share one scope.
function writeBundle(folder, megabytes) {
  const write = (name, text) => fs.writeFileSync(path.join(folder, name), text);
  const modules = Array.from(
    { length: (megabytes * 2 ** 20) / MODULE_BYTES },
    (_, module) => module,
  );
  for (const module of modules) {
    const all = Array.from({ length: 41 }, (_, at) => handlerOf(module, at));
    // V8's stack has no room for all of them as variables of one scope.
    const names = all.slice(0, 8).map((_, at) => `handler${module}_${at}`);
    write(
      `m${module}.js`,
      `${all.slice(0, 8).join('')}\nexport default [${names}, ${all.slice(8)}];`,
    );
  }
  write('trail.js', 'export const auditTrail = [];');
  write(
    'handlers.js',
    `${modules.map((one) => `import m${one} from './m${one}.js';`).join('\n')}
    export default [${modules.map((one) => `m${one}`)}];`,
  );
  write(
    'app.js',
    `import { auditTrail } from './trail.js';
export { default as handlers } from './handlers.js';
export function step(i) {
  auditTrail.push({ i, details: new Array(30).fill(i) });
}`,
  );
  const [source, file] = [path.join(folder, 'app.js'), path.join(folder, 'dist/app.js')];
  esbuild.buildSync({
    entryPoints: [source],
    outfile: file,
    bundle: true,
    minify: true,
    sourcemap: true,
    platform: 'node',
  });
  return { file, source, line: 4 };
}

module.exports = { writeBundle };
