'use strict';
// Checks that data flows one way: the core knows nothing of V8, and no file or folder of lib leads back to itself.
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
 * @param {(file: string) => string} [unitOf] What a file is a part of, given its path in the folder.
 */
function importCycles(folder, unitOf = (file) => file) {
  /** @type {Map<string, Set<string>>} */
  const imports = new Map();
  for (const file of filesIn(folder).filter((name) => /\.m?js$/.test(name))) {
    const unit = unitOf(path.relative(folder, file));
    const named = fs.readFileSync(file, 'utf8').matchAll(/(?:\brequire\(|\bfrom )'(\.[^']+)'/g);
    const others = [...named]
      .map((match) => unitOf(path.relative(folder, path.resolve(path.dirname(file), match[1]))))
      .filter((other) => other !== unit);
    imports.set(unit, new Set([...(imports.get(unit) ?? []), ...others]));
  }
  const finished = new Set();
  /** @type {(unit: string, trail: string[]) => string[]} */
  function visit(unit, trail) {
    if (trail.includes(unit)) return [[...trail.slice(trail.indexOf(unit)), unit].join(' → ')];
    if (finished.has(unit)) return [];
    const cycles = [...(imports.get(unit) ?? [])].flatMap((next) => visit(next, [...trail, unit]));
    finished.add(unit);
    return cycles;
  }
  return [...imports.keys()].flatMap((unit) => visit(unit, []));
}

/** @param {string} folder */
const folderCycles = (folder) => importCycles(folder, (file) => file.split(path.sep)[0]);

module.exports = { folderCycles, forbiddenIncludes, importCycles };
