'use strict';
// Writes a result for other tools: as pprof, or for DevTools with its stacks in the original
// source.
const fs = require('node:fs');
const path = require('node:path');
const { codedError } = require('../errors.js');
const { JOB_RULES } = require('../native/job.js');
const { checkNotACapture } = require('../not-a-capture.js');
const { checkArgument, checkOptions, is, rule, toPath } = require('../options.js');
const { writeWhole } = require('../whole-file.js');
const { profileOfNativeSamples } = require('./native-profile.js');
const { isProfile } = require('./profile.js');
const { isHeap } = require('./questions.js');
const { writeRelocated } = require('./relocate.js');

const isReport = rule('a report on leaks', (value) => Array.isArray(value?.leaks));

/** @param {import('../types').LeakReport} report */
function nativeProfileOf({ nativeSamples }) {
  if (nativeSamples) return profileOfNativeSamples(nativeSamples);
  throw codedError(
    'WRONG_FORMAT',
    'Only the native samples of a report can be exported, and this one has none. Pass --native, or `native: true`.',
  );
}

/** @type {typeof import('../types').exportFile} */
async function exportFile(given, output, options) {
  checkArgument('exportFile', 'result', given, is.either(is.either(isProfile, isHeap), isReport));
  const result = 'leaks' in given ? nativeProfileOf(given) : given;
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
  checkNotACapture(file);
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
  return { ...(await writeWhole(file, require('./pprof.js').encodePprof(result))), format };
}

module.exports = { exportFile };
