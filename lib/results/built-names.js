'use strict';
// Reports give a holder its original names, while the heap has those of the built code.
const { nameHolder } = require('../source/holder-names.js');
const { withLocalName } = require('../source/locals.js');
const { Sources } = require('../source/sources.js');
const { spellHolder } = require('../text/holder-text.js');
const { ask, insideOf } = require('./questions.js');

/** @typedef {import('./selector.js').Step} Step */
/** @typedef {import('../source/path-names.js').RecordedHolder & { holderId: number }} Row */

/** Of the largest holders: how many have their names restored, and how many their code read. */
const MOST = { restored: 100, read: 10 };

/**
 * The variables and classes on the way to the largest holders that a source map renames.
 * @param {Sources} sources
 * @param {Row[]} rows
 * @returns {Map<string, { start: Step, name: string }>} By the original name.
 */
function renamedIn(sources, rows) {
  const renamed = new Map();
  for (const row of rows.toReversed()) {
    for (const [at, shown] of nameHolder(sources, row, { readsCode: false }).path.entries()) {
      const { edge, name, id, type } = row.path[at];
      if (shown.name !== name && type === 'object')
        renamed.set(shown.name, { start: { kind: 'class', name }, name });
      if (shown.edge !== edge)
        renamed.set(shown.edge, { start: { kind: 'id', name: String(id) }, name: edge });
    }
  }
  return renamed;
}

class BuiltNames {
  #sources;
  #rows;
  #renamed;

  /**
   * @param {Sources} sources
   * @param {Row[]} rows
   */
  constructor(sources, rows) {
    this.#sources = sources;
    this.#rows = rows;
    this.#renamed = renamedIn(sources, rows);
  }

  get originals() {
    return [...this.#renamed.keys()];
  }

  /**
   * @param {Step[]} steps
   * @returns {Step[] | undefined} Nothing if no name changes.
   */
  translate(steps) {
    const translated = steps.map((step) => {
      const built = this.#renamed.get(step.name ?? '');
      if (built && step.kind === 'name') return built.start;
      const isName = /^(class|leadsTo|weakMapValue)$/.test(step.kind);
      return built && isName ? { ...step, name: built.name } : step;
    });
    return translated.some((step, at) => step !== steps[at]) ? translated : undefined;
  }

  /**
   * A name can start with a variable that only the code has.
   * @param {string} selector
   * @returns {string | undefined} The same selector, from its holder's id.
   */
  fromHolderId(selector) {
    for (const row of this.#rows.slice(0, MOST.read)) {
      const name = spellHolder(
        nameHolder(this.#sources, withLocalName(this.#sources, row), { readsCode: true }).holder,
      );
      const rest = selector.slice(name.length);
      if (selector.startsWith(name) && /^($|[.[])/.test(rest)) return `@${row.holderId}${rest}`;
    }
    return undefined;
  }
}

/** @type {WeakMap<object, BuiltNames>} */
const byHeap = new WeakMap();

/**
 * @param {object} heap
 * @param {import('../types').JobOptions} job
 */
async function builtNamesOf(heap, job) {
  const names =
    byHeap.get(heap) ??
    new BuiltNames(
      // The notes on these scripts' maps would be about files that the answer does not show.
      new Sources(insideOf(heap).sourceMaps),
      await ask([heap], 'namedHolders', { limit: MOST.restored, ...job }),
    );
  byHeap.set(heap, names);
  return names;
}

module.exports = { builtNamesOf };
