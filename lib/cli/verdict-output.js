'use strict';
// What the commands that end in a verdict do alike: --ignore, --html and the exit status.
const path = require('node:path');
const { InvalidArgumentError } = require('commander');
const { checkNotACapture } = require('../not-a-capture.js');
const { toStored } = require('../report/stored.js');
const { annotationsOf } = require('../text/annotations.js');
const { EXIT, parse } = require('./command.js');

/** @typedef {{ html?: string, snapshot?: string, strings?: boolean }} PageFlags */

/** @type {typeof parse.list} */
function parseIgnored(text, earlier) {
  if (text.trim() === '')
    throw new InvalidArgumentError('Expected a name, since a blank one would match every leak.');
  return parse.list(text, earlier);
}

/** @param {import('commander').Command} command */
const withIgnore = (command) =>
  command.option(
    '--ignore <name>',
    "a known leak: part of its holder, or its package's name; may be repeated",
    parseIgnored,
  );

/** @param {import('commander').Command} command */
const withNative = (command) =>
  command.option('--native', 'sample native memory even if it does not seem to grow');

/** @param {import('commander').Command} command */
const withSnapshot = (command) =>
  command.option(
    '--snapshot <path>',
    'then keep a snapshot in this file or folder, for `heapline inspect`',
  );

/** @param {PageFlags} flags An unwritable file should fail before the work, not after. */
function checkOutputs({ html, snapshot }) {
  if (snapshot) require('../capture/output.js').planOutput('snapshot', { file: snapshot });
  if (!html) return;
  checkNotACapture(html);
  require('../native/load.js').native.checkWritable({ file: path.resolve(html), gzip: false });
}

/**
 * @param {import('../types').LeakReport} data
 * @param {PageFlags} flags
 * @param {() => string} text
 * @returns {Promise<import('./command.js').Outcome>}
 */
async function verdictOutcome(data, { html, strings }, text) {
  if (html) await require('../page/write-report.js').writeReport(data, html, { strings });
  const status = { clean: EXIT.fine, leak: EXIT.found, inconclusive: EXIT.inconclusive };
  return {
    data: toStored(data),
    status: status[data.verdict],
    text: () => text() + annotationsOf(data),
  };
}

module.exports = { checkOutputs, verdictOutcome, withIgnore, withNative, withSnapshot };
