'use strict';
// A place in the code with the lines around it, for a terminal.
const { printable } = require('./printable.js');
const { place } = require('./terminal.js');

/** @param {string} text */
const shown = (text) => printable(text.replaceAll('\t', '  '));

/**
 * @param {import('../types').CodePlace} where
 * @param {import('./terminal.js').Palette} paint
 */
function formatCode(where, paint, { remark = '', contextLines = 2 } = {}) {
  const title = place(where) + (remark && paint.dim(`  (${remark})`));
  if (!where.excerpt) return title;
  const { markColumn } = where.excerpt;
  const firstLine = Math.max(where.excerpt.firstLine, where.line - contextLines);
  const lines = where.excerpt.lines.slice(
    firstLine - where.excerpt.firstLine,
    where.line - where.excerpt.firstLine + contextLines + 1,
  );
  const texts = lines.map(shown);
  const margin = Math.min(
    ...texts.filter(Boolean).map((text) => text.search(/\S/)),
    markColumn - 1,
  );
  const width = String(firstLine + lines.length - 1).length;
  const rows = texts.flatMap((text, at) => {
    const row = `${String(firstLine + at).padStart(width)} | ${text.slice(margin)}`.trimEnd();
    if (firstLine + at !== where.line) return [paint.dim(`  ${row}`)];
    const before = shown(lines[at].slice(0, markColumn - 1)).slice(margin);
    return [
      `${paint.red('>')} ${row}`,
      `  ${' '.repeat(width)} ${paint.dim('|')} ${' '.repeat(before.length)}${paint.red('^')}`,
    ];
  });
  return [title, ...rows].join('\n');
}

module.exports = { formatCode };
