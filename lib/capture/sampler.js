'use strict';
// V8's sampling heap profiler.
const { native } = require('../native/load.js');
const { checkOptions, is, withDefault } = require('../options.js');
const { OWN_FOLDER } = require('../native/own-folder.js');
const { Profile } = require('../results/profile.js');
const { writeRelocated } = require('../results/relocate.js');
const { mapFolders } = require('../source/sources.js');
const { MAPPING_RULES, OUTPUT_RULES, planOutput } = require('./output.js');
const { Session } = require('./session.js');

const RULES = {
  interval: withDefault(is.integer(1, 2 ** 31 - 1), 32768),
  includeCollected: withDefault(is.oneOf([false, true, 'major', 'minor']), false),
  stackDepth: withDefault(is.integer(1, 1024), 256),
  inlining: withDefault(is.boolean, true),
  native: withDefault(is.boolean, false),
  ...OUTPUT_RULES,
  ...MAPPING_RULES,
};

/** @type {typeof import('../types').startSampling} */
function startSampling(options) {
  const {
    interval,
    includeCollected,
    stackDepth,
    inlining,
    native: includesNative,
    sourceMaps,
    mapLocations,
    ...fileOptions
  } = checkOptions('startSampling', options, RULES);
  const folders = mapFolders(sourceMaps);
  const chooseOutput = planOutput('profile', fileOptions);
  /** @param {string} kind */
  const includes = (kind) => includeCollected === true || includeCollected === kind;
  const ticket = native.startSampler({
    interval,
    stackDepth,
    inlining,
    ownFolder: OWN_FOLDER,
    includeMinor: includes('minor'),
    includeMajor: includes('major'),
    includesNative,
  });
  const session = new Session('sampler', ticket, native.stopSampler);
  return {
    profile: () => new Profile(JSON.parse(session.use(native.readSampler)), undefined, folders),
    async stop(stopOptions) {
      const output = chooseOutput(checkOptions('sampler.stop', stopOptions, OUTPUT_RULES));
      const json = await session.finish(() => native.readSampler(ticket, output));
      const profile = new Profile(JSON.parse(json), output?.file, folders);
      if (output && mapLocations) await writeRelocated(profile, output);
      return profile;
    },
    discard: () => session.discard(),
  };
}

module.exports = { startSampling };
