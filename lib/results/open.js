'use strict';
// Opens a file, or a capture that never left memory, as the right kind of result.
const path = require('node:path');
const { JOB_RULES, runJob } = require('../native/job.js');
const { native } = require('../native/load.js');
const { checkArgument, checkOptions, is, toPath } = require('../options.js');
const { SOURCE_RULES, mapFolders } = require('../source/sources.js');
const { Heap } = require('./heap.js');
const { Recording } = require('./recording.js');
const { toProfile } = require('./sampled-recording.js');

/**
 * @param {string | import('../native/binding').Handle<'pipe'>} source
 * @param {import('../types').JobOptions & import('../types').SourceOptions} options
 * @returns {Promise<Heap | Recording | import('./profile.js').Profile>}
 */
async function load(source, { sourceMaps: given, ...options }) {
  const sourceMaps = mapFolders(given);
  const file = typeof source === 'string' ? source : undefined;
  const { json, handle } = await runJob(options, (progress) => native.open(progress, source), file);
  const data = JSON.parse(json);
  if (!handle) return toProfile(data, file, sourceMaps);
  return data.kind === 'timeline'
    ? new Recording(handle, data, file, sourceMaps)
    : new Heap(handle, data, file, sourceMaps);
}

/** @type {typeof import('../types').open} */
async function open(file, options) {
  checkArgument('open', 'file', file, is.path);
  return /** @type {any} */ (
    await load(
      path.resolve(toPath(file)),
      checkOptions('open', options, { ...JOB_RULES, ...SOURCE_RULES }),
    )
  );
}

module.exports = { open, load };
