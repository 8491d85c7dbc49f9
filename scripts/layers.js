'use strict';
// Checks that data flows one way: the core knows nothing of V8, and no file of lib leads back to itself.
const fs = require('node:fs');
const path = require('node:path');
const { filesIn } = require('./gyp-inputs.js');

const OUTSIDE_CORE =
  /^\s*#\s*include\s*[<"]((?:v8|node|napi|js_native|uv|cppgc|libplatform|capture\/|binding\/)[^>"]*)/gm;

/** @param {string} folder */
const forbiddenIncludes = (folder) =>
  filesIn(folder).flatMap((file) =>
    [...fs.readFileSync(file, 'utf8').matchAll(OUTSIDE_CORE)].map(
      (match) => `${file} includes ${match[1]}`,
    ),
  );

/**
 * A `require` inside a function counts too.
 * @param {string} folder
 */
function importCycles(folder) {
  const imports = new Map(
    filesIn(folder)
      .filter((file) => /\.m?js$/.test(file))
      .map((file) => {
        const named = fs.readFileSync(file, 'utf8').matchAll(/(?:\brequire\(|\bfrom )'(\.[^']+)'/g);
        return [file, [...named].map((match) => path.resolve(path.dirname(file), match[1]))];
      }),
  );
  const finished = new Set();
  /** @type {(file: string, trail: string[]) => string[]} */
  function visit(file, trail) {
    if (trail.includes(file))
      return [
        [...trail.slice(trail.indexOf(file)), file]
          .map((one) => path.relative(folder, one))
          .join(' → '),
      ];
    if (finished.has(file)) return [];
    const cycles = (imports.get(file) ?? []).flatMap((next) => visit(next, [...trail, file]));
    finished.add(file);
    return cycles;
  }
  return [...imports.keys()].flatMap((file) => visit(file, []));
}

module.exports = { forbiddenIncludes, importCycles };
