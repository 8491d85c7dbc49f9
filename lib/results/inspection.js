'use strict';
// Asks the addon about what a selector names, and turns its rows into those that users get.
const { codedError } = require('../errors.js');
const { restoreClassName } = require('../source/path-names.js');
const { clip } = require('../text/printable.js');
const { builtNamesOf } = require('./built-names.js');
const { heldRow } = require('./held-row.js');
const { ask, insideOf } = require('./questions.js');
const { parsePath, parseSelector } = require('./selector.js');
const { plainValue, valueText } = require('./value-text.js');

/** @typedef {import('./selector.js').Step} Step */
/** @typedef {import('../types').Inspection} Inspection */
/** @typedef {{ selector: string, filters: [path: string, value: string][] }} Query */
/**
 * @typedef {object} Wishes
 * @property {('rows' | 'frees' | 'groups' | 'keys' | 'holders' | 'breakdown')[]} wanted
 * @property {string} [path] For `groups`.
 * @property {number} [depth]
 * @property {number} [limit]
 * @property {number} [offset]
 */

/** A variable with less may only be the namesake of the one that a source map calls so. */
const TELLING_BYTES = 64 * 1024;
const MOST_SUGGESTED = 5;
/** The values that a redacted file has as they were, and its stand-ins. */
const IN_REDACTED_FILES = /^(true|false|null|undefined|redacted_\d+|)$/;
const HAS_STAND_INS =
  'This file is redacted, so its keys, texts and numbers are stand-ins. Capture with --strings to have the real ones.';

/** @type {(wanted: string, names: string[]) => string[]} */
function nearest(wanted, names) {
  const { distance } = require('fastest-levenshtein');
  const lower = wanted.toLowerCase();
  /** @param {string} name One that has the other in it is as near as a typo. */
  const gapTo = (name) => {
    const gap = distance(lower, name.toLowerCase());
    return lower.length > 2 && name.toLowerCase().includes(lower)
      ? Math.min(gap, 2 - 1 / gap)
      : gap;
  };
  return [...new Set(names)]
    .filter(Boolean)
    .map((name) => ({ name, gap: gapTo(name.slice(0, 100)) }))
    .sort((a, b) => a.gap - b.gap)
    .slice(0, MOST_SUGGESTED)
    .map(({ name }) => name);
}

/**
 * @param {Step} step
 * @param {string[]} names
 * @param {{ hasNumbers: boolean, isRedacted: boolean }} file
 */
function notFound({ kind, name = '', path }, names, { hasNumbers, isRedacted }) {
  const wanted = path ? String(path[0].name) : name;
  const shown = `\`${clip(path ? path.map((step) => step.name || '*').join('.') : name, 80)}\``;
  const what = {
    name: `The heap has no variable or class ${shown}`,
    class: `The heap has no class ${shown}`,
  }[String(kind)];
  const near = nearest(wanted, names).map((one) => clip(one, 60));
  return codedError(
    'NO_MATCH',
    [
      `${what ?? `Nothing that is selected has ${shown}`}.`,
      near.length > 0 ? `The nearest names are: ${near.join(', ')}.` : '',
      what || hasNumbers ? '' : 'A field that has a small integer is not in a file that V8 wrote.',
      !what && isRedacted ? HAS_STAND_INS : '',
    ]
      .filter(Boolean)
      .join(' '),
  );
}

/**
 * @param {object} heap
 * @param {Query} query
 * @param {Wishes & import('../types').JobOptions} wishes
 */
async function askAbout(heap, { selector, filters }, { path, ...wishes }) {
  /** @type {Step[]} */
  const conditions = filters.map(([field, name]) => ({
    kind: 'where',
    name,
    path: parsePath(field),
  }));
  const question = { depth: 2, limit: 10, ...wishes, path: path ? parsePath(path) : [] };
  /** @param {Step[]} steps */
  const answerTo = async (steps) => {
    const all = [...steps, ...conditions];
    const answer = await ask([heap], 'inspect', { ...question, steps: all });
    const hidden = filters.find(([, value]) => !IN_REDACTED_FILES.test(value));
    if (answer.isRedacted && answer.count === 0 && hidden)
      throw codedError(
        'NO_MATCH',
        `It cannot be told which have \`${clip(hidden.join('='), 80)}\`. ${HAS_STAND_INS}`,
      );
    return { ...answer, failed: all[answer.failedStep] };
  };
  const steps = parseSelector(selector);
  let answer = await answerTo(steps);
  if (!answer.failed && (steps[0].kind !== 'name' || answer.namedBytes >= TELLING_BYTES))
    return answer;
  const built = await builtNamesOf(heap, { signal: wishes.signal });
  const translated = built.translate(steps);
  if (translated) answer = await answerTo(translated);
  const byId = answer.failed && built.fromHolderId(selector.trim());
  if (byId) answer = await answerTo(parseSelector(byId));
  if (!answer.failed) return answer;
  const names = [...answer.names, ...(answer.failedStep === 0 ? built.originals : [])];
  throw notFound(answer.failed, names, answer);
}

/**
 * @param {object} heap
 * @param {Query} query
 * @param {Wishes & import('../types').JobOptions} wishes
 * @returns {Promise<Inspection>}
 */
async function inspectHeap(heap, query, wishes) {
  const { sources } = insideOf(heap);
  /** @type {import('./value-text.js').NameOf} */
  const nameOf = ({ name = '', origin }) => restoreClassName(sources, name, origin);
  const { rows, groups, holders, namesakes, ...answer } = await askAbout(heap, query, wishes);
  const { namedBytes: _, failed: _failed, ...facts } = answer;
  const isByKeys = wishes.wanted.includes('keys');
  return {
    ...facts,
    ...(namesakes.length > 0 && { namesakes }),
    ...(rows && {
      rows: rows.map((/** @type {any} */ { key, value, ...row }) => ({
        ...row,
        ...(key && { key: plainValue(key, nameOf) }),
        value: plainValue(value, nameOf),
        text: (key ? `${valueText(key, nameOf)} => ` : '') + valueText(value, nameOf),
      })),
    }),
    ...(groups && {
      groups: groups.map((/** @type {any} */ { value, ...row }) =>
        isByKeys
          ? { value, ...row }
          : {
              value: value && plainValue(value, nameOf),
              ...row,
              text: value ? valueText(value, nameOf) : '(no such field)',
            },
      ),
    }),
    ...(holders && {
      holders: holders.map((/** @type {any} */ row) => {
        const { holder, holderParts } = heldRow(sources, row);
        return { holder, holderParts, id: row.holderId, count: row.count };
      }),
    }),
  };
}

module.exports = { inspectHeap };
