'use strict';
// Finds the code of the program that a page is about, which tells its names from its data.
const { Words } = require('../privacy/words.js');
const { insideOf, isHeap } = require('../results/questions.js');

/** @type {WeakMap<object, Words>} For reports on heaps that have been closed since. */
const wordsByReport = new WeakMap();

/**
 * @param {any} value
 * @param {{ scripts: Set<string>, sources: Set<string> }} code Gets the files and the excerpts in it.
 */
function addCodeIn(value, code) {
  if (typeof value !== 'object' || value === null) return;
  if ('functionName' in value) code.scripts.add(value.file);
  for (const line of value.excerpt?.lines ?? []) code.sources.add(line);
  for (const inner of Object.values(value)) addCodeIn(inner, code);
}

/**
 * @param {unknown} content What the page shows.
 * @param {object[]} subjects What that was made from.
 * @param {import('../types').JobOptions} job
 */
function wordsBehind(content, subjects, job) {
  const known = wordsByReport.get(subjects[0]);
  if (known) return known;
  const insides = subjects.filter(isHeap.accepts).map(insideOf);
  const code = {
    // The marks of a timeline are written in the program that asks for the page.
    scripts: new Set(process.argv.slice(1, 2)),
    sources: new Set(insides.flatMap(({ sources }) => [...sources.restoredNames])),
  };
  addCodeIn(content, code);
  const heaps = insides.map(({ handle }) => handle);
  return Words.of({ heaps, scripts: [...code.scripts], sources: [...code.sources] }, job);
}

module.exports = { wordsBehind, wordsByReport };
