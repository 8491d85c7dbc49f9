'use strict';
// What several views show: the answer, paths, stacks and code.
const { describeEdge, describeItem, describeRepeat, isPlumbing } = require('../../text/steps.js');
const { counted } = require('../../text/units.js');
const { isUsersFrame, packageInPath } = require('../../text/whose-code.js');
const { h } = require('./dom.js');

/** @typedef {import('../../types').Frame} Frame */
/** @typedef {import('./dom.js').Child} Child */

/** @param {Frame} frame */
const place = ({ file, line, column }) => (file && line > 0 ? `${file}:${line}:${column}` : file);

/** @param {Frame} frame */
const frameView = (frame) => [
  h('code', null, frame.functionName),
  ' ',
  h('span.place', null, place(frame)),
];

/**
 * The first column of a table of classes.
 * @template {{ name: string, location?: Frame }} Row
 * @returns {import('./table.js').Column<Row>}
 */
const classColumn = () => ({
  title: 'Class',
  value: ({ name, location }) => (location ? `${name} ${place(location)}` : name),
  show: (_, { name, location }) => [
    h('code', null, name),
    location && [' ', h('span.place', null, place(location))],
  ],
});

/**
 * @param {'bad' | 'good' | 'unsure' | 'plain'} tone
 * @param {Child} headline
 * @param {Child} detail
 * @param {([value: string, label: string] | false | undefined)[]} figures
 */
const answer = (tone, headline, detail, figures = []) =>
  h(
    `div.answer.${tone}`,
    null,
    h('h1', null, headline),
    h('p', null, detail),
    h(
      'dl.figures',
      null,
      figures.map(
        (figure) => figure && h('div', null, h('dt', null, figure[1]), h('dd', null, figure[0])),
      ),
    ),
  );

/** @param {import('../../types').Step[]} path */
function pathView(path) {
  if (path.length === 0) return h('p.quiet', null, 'Only weak references lead here.');
  const rows = path.map((step, at) => {
    if (at < path.length - 1 && isPlumbing(step)) return [];
    return [
      step.skipped ? h('li.quiet', null, `… ${counted(step.skipped, 'more step')}`) : null,
      h(
        'li',
        null,
        at > 0 && [h('b', null, describeEdge(step)), ' → '],
        describeItem(step),
        h('span.quiet', null, ` @${step.id}`, step.repeat && `  (${describeRepeat(step.repeat)})`),
      ),
    ];
  });
  return h('ol.path', null, rows);
}

/**
 * A long stretch of frames that are not the user's is folded.
 * @param {Frame[]} stack
 */
function stackView(stack) {
  /** @type {Frame[][]} */
  const stretches = [];
  for (const [at, frame] of stack.entries()) {
    if (at < 2 || isUsersFrame(frame) || isUsersFrame(stack[at - 1])) stretches.push([]);
    stretches[stretches.length - 1].push(frame);
  }
  /** @param {Frame} frame */
  const row = (frame) => h(isUsersFrame(frame) ? 'div' : 'div.foreign', null, frameView(frame));
  /** @param {Frame} frame */
  const owner = ({ file, isThirdParty }) =>
    packageInPath(file)?.name ?? (isThirdParty ? 'bundled code' : 'Node');
  /** @param {Frame[]} frames */
  const folded = (frames) =>
    h(
      'details',
      null,
      h(
        'summary',
        null,
        `${frames.length} frames in ${[...new Set(frames.map(owner))].join(', ')}`,
      ),
      frames.map(row),
    );
  return h(
    'div.stack',
    null,
    stretches.map((frames) => (frames.length > 2 ? folded(frames) : frames.map(row))),
  );
}

/**
 * @param {import('../../types').CodePlace} where
 * @param {string} [remark]
 */
function codeView(where, remark) {
  const { firstLine = 0, lines = [], markColumn = 1 } = where.excerpt ?? {};
  const margin = Math.min(
    markColumn - 1,
    ...lines.filter(Boolean).map((text) => text.search(/\S/)),
  );
  const rows = lines.map((text, at) =>
    firstLine + at === where.line
      ? h(
          'span.row.marked',
          { 'data-line': `▶ ${where.line}` },
          text.slice(margin, markColumn - 1),
          h('mark', null, text.slice(markColumn - 1)),
        )
      : h('span.row', { 'data-line': firstLine + at }, text.slice(margin)),
  );
  return h(
    'figure.code',
    null,
    h('figcaption', null, frameView(where), remark && h('span.quiet', null, ` (${remark})`)),
    rows.length > 0 && h('pre', { tabindex: 0 }, rows),
  );
}

/** @type {(title: string, ...children: Child[]) => HTMLElement} */
const fact = (title, ...children) => h('div.fact', null, h('h3', null, title), ...children);

module.exports = {
  answer,
  classColumn,
  pathView,
  stackView,
  codeView,
  frameView,
  fact,
  place,
};
