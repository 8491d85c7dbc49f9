'use strict';
// Under GitHub Actions, a line of output in this form marks a line of code in the pull request.
const path = require('node:path');
const { linesOfLeak } = require('./finding-lines.js');
const { printable } = require('./printable.js');
const { rate, unitOf } = require('./units.js');
const { isUsersFrame } = require('./whose-code.js');

/** @param {string} text */
const asMessage = (text) => printable(text).replaceAll('%', '%25');
/** @param {string} text */
const asProperty = (text) => asMessage(text).replace(/[:,]/g, encodeURIComponent);

/**
 * They go at the end of a failure's message. So they are printed only if a test does fail, and by
 * runners that swallow a test's own output.
 * @param {import('../types').LeakReport} report
 */
function annotationsOf(report) {
  const { GITHUB_ACTIONS, GITHUB_WORKSPACE = '.' } = process.env;
  if (GITHUB_ACTIONS !== 'true') return '';
  const lines = report.leaks.map((leak) => {
    const where = linesOfLeak(leak).find((line) => isUsersFrame(line.where))?.where;
    const file = where && path.relative(GITHUB_WORKSPACE, where.file).replaceAll(path.sep, '/');
    const place = file ? `file=${asProperty(file)},line=${where.line},col=${where.column},` : '';
    const message = `${leak.holder} keeps ${rate(leak.bytesPerRun, unitOf(report))}. ${leak.advice}`;
    return `::error ${place}title=Memory leak::${asMessage(message.trim())}\n`;
  });
  return lines.length > 0 ? `\n\n${lines.join('')}` : '';
}

module.exports = { annotationsOf };
