'use strict';
// Recognises a WebAssembly module's memory, and finds a name for the module.
const { basename } = require('node:path');
const { isOneBuffer } = require('./structures.js');
const { isLocalFile, toFile } = require('./disk.js');
const { isProgram } = require('./packages.js');

/** @typedef {import('./holder-names.js').Row} Row */
/** @typedef {import('./sources.js').Sources} Sources */

/** @param {Row} row Its holder's script comes first, then those on its path, nearest first. */
const scriptsOf = ({ script, path }) =>
  [script, ...path.map((step) => step.variable?.seenFrom.file).reverse()].flatMap(
    (file) => file || [],
  );

/** @type {(sources: Sources, file: string) => string} */
const textOf = (sources, file) => sources.script(file)?.code?.text ?? '';

/**
 * An instance's memory is one ArrayBuffer, which is replaced by a longer one each time it grows.
 * @param {Sources} sources
 * @param {Row} row
 */
function isWasmMemory(sources, row) {
  const { holder, path } = row;
  return (
    isOneBuffer(row) &&
    ([holder.container, ...path.map(({ name }) => name)].some((name) =>
      /^(WebAssembly\.)?Memory$/.test(name),
    ) ||
      scriptsOf(row).some((file) =>
        /\bWebAssembly\.|\bmemory\.buffer\b/i.test(textOf(sources, file)),
      ))
  );
}

/**
 * Names a module by its .wasm file if the script that loads it shows which that is, and otherwise
 * by that script.
 * @param {Sources} sources
 * @param {Row} row
 */
function wasmModuleName(sources, row) {
  const scripts = [
    ...(row.stack ?? [])
      .filter(isProgram)
      .slice(0, 1)
      .map(({ file }) => file),
    ...scriptsOf(row),
  ];
  for (const file of scripts) {
    // wasm-bindgen and Emscripten name a module's script after it.
    const sibling = toFile(file).replace(/(\.\w+)?$/, '.wasm');
    if (isLocalFile(sibling)) return `WebAssembly ${basename(sibling)}`;
    const named = textOf(sources, file).matchAll(/['"`/]([\w.-]{1,80}\.wasm)['"`]/g);
    const [name, ...others] = new Set([...named].map((match) => match[1]));
    if (name && others.length === 0) return `WebAssembly ${name}`;
  }
  return scripts.length > 0 ? `WebAssembly in ${basename(scripts[0])}` : 'WebAssembly';
}

module.exports = { isWasmMemory, wasmModuleName };
