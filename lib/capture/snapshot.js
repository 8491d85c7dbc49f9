'use strict';
// Heap snapshots.
const fs = require('node:fs');
const { codedError } = require('../errors.js');
const { native } = require('../native/load.js');
const { now } = require('../native/loop.js');
const { checkOptions, is, withDefault } = require('../options.js');
const { OUTPUT_RULES, resolveOutput } = require('./output.js');

const RULES = {
  mode: withDefault(is.oneOf(['auto', 'fork', 'inline']), 'auto'),
  redact: withDefault(is.boolean, false),
  keepIds: withDefault(is.boolean, false),
  ...OUTPUT_RULES,
};

/** @type {typeof import('../types').writeSnapshot} */
async function writeSnapshot(options) {
  const { mode, redact, keepIds, ...fileOptions } = checkOptions('writeSnapshot', options, RULES);
  if (mode === 'fork' || redact) {
    throw codedError(
      'UNSUPPORTED',
      `writeSnapshot: this release cannot ${redact ? 'redact' : 'fork'}. Leave the option out.`,
    );
  }
  const output = resolveOutput('snapshot', fileOptions);
  const startMs = now();
  native.writeSnapshot(output, keepIds);
  return {
    file: output.file,
    mode: 'inline',
    pauseMs: now() - startMs,
    bytes: fs.statSync(output.file).size,
  };
}

/** @type {typeof import('../types').releaseIds} */
function releaseIds() {
  native.releaseIds();
}

module.exports = { writeSnapshot, releaseIds };
