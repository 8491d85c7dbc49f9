'use strict';
// Writes a result for other tools: as pprof, or for DevTools with its stacks in the original source.
const fs = require('node:fs');
const path = require('node:path');
const { codedError } = require('../errors.js');
const { JOB_RULES } = require('../native/job.js');
const { checkArgument, checkOptions, is, toPath } = require('../options.js');
const { writeWhole } = require('../whole-file.js');
const { isProfile } = require('./profile.js');
const { isHeap } = require('./questions.js');
const { writeRelocated } = require('./relocate.js');

/** @type {typeof import('../types').exportFile} */
async function exportFile(result, output, options) {
  checkArgument('exportFile', 'result', result, is.either(isProfile, isHeap));
  checkArgument('exportFile', 'output', output, is.path);
  const file = path.resolve(toPath(output));
  const { format = /\.heap\w+(\.gz)?$/.test(file) ? 'devtools' : 'pprof', ...job } = checkOptions(
    'exportFile',
    options,
    {
      format: is.oneOf(['pprof', 'devtools']),
      ...JOB_RULES,
    },
  );
  if (format === 'devtools') {
    if (!result.file)
      throw codedError(
        'INVALID_OPTION',
        'exportFile: this result has no file to copy. Record with `file` and `mapLocations` instead.',
      );
    await writeRelocated(
      /** @type {import('../types').Opened} */ (result),
      { file, gzip: file.endsWith('.gz') },
      job,
    );
    return { file, format, bytes: fs.statSync(file).size };
  }
  if (result.kind !== 'profile')
    throw codedError(
      'WRONG_FORMAT',
      `pprof's format is for sampling profiles, but this is a ${result.kind}. Record with startSampling().`,
    );
  if (file === result.file)
    throw codedError(
      'INVALID_OPTION',
      `exportFile: the output must be another file than the profile, ${file}.`,
    );
  return { ...(await writeWhole(file, require('./pprof.js').encodePprof(result))), format };
}

module.exports = { exportFile };
