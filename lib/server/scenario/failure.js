'use strict';
// An error in a scenario, with the scenario's own line.
const { codedError, messageOf } = require('../../errors.js');
const { readText, toFile } = require('../../source/disk.js');
const { SourceText } = require('../../source/source-text.js');
const { OWN_FOLDER } = require('../../native/own-folder.js');
const { formatCode } = require('../../text/code-text.js');
const { palette } = require('../../text/terminal.js');

/** @typedef {{ file: string, line: number, column: number }} Place */

/**
 * The innermost place in the scenario's file, or else in a file of the user's that it has loaded.
 * @param {unknown} stack
 * @param {string} file
 * @returns {Place | undefined}
 */
function placeIn(stack, file) {
  const places = [...String(stack).matchAll(/^\s+at (?:.*? \(|async )?(.+):(\d+):(\d+)\)?$/gm)].map(
    ([, name, line, column]) => ({
      file: toFile(name),
      line: Number(line),
      column: Number(column),
    }),
  );
  return (
    places.find((one) => one.file === file) ??
    places.find((one) => !/^node:|node_modules/.test(one.file) && !one.file.startsWith(OWN_FOLDER))
  );
}

/**
 * @param {string} when
 * @param {any} error
 * @param {string} file
 * @param {Place} [lastCall] Of `fetch`. An error from a body or a timer has no frame of the
 *   scenario's.
 */
function scenarioFailure(when, error, file, lastCall) {
  const thrownAt = placeIn(error?.stack, file);
  const place = thrownAt ?? lastCall;
  const cause = error?.cause ? ` (${messageOf(error.cause)})` : '';
  const what =
    error instanceof Error ? `${error.name}: ${error.message}${cause}` : messageOf(error);
  const [first, ...rest] = what.trimEnd().split('\n');
  const code =
    place &&
    formatCode(
      {
        ...place,
        functionName: '',
        excerpt: new SourceText(readText(place.file) ?? '').excerpt(place),
      },
      palette(false),
      { remark: thrownAt ? '' : 'its last request' },
    );
  const lines = [`The scenario failed ${when}: ${first}`, ...rest, ...(code ? [code] : [])];
  return codedError('SCENARIO_FAILED', lines.join('\n'));
}

module.exports = { placeIn, scenarioFailure };
