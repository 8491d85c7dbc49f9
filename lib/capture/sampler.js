'use strict';
// V8's sampling heap profiler.
const { native } = require('../native/load.js');
const { checkOptions, is, withDefault } = require('../options.js');
const { OWN_FOLDER } = require('../results/frames.js');
const { Profile } = require('../results/profile.js');
const { OUTPUT_RULES, planOutput } = require('./output.js');
const { Session } = require('./session.js');

const RULES = {
  interval: withDefault(is.integer(1, 2 ** 31 - 1), 32768),
  includeCollected: withDefault(is.oneOf([false, true, 'major', 'minor']), false),
  stackDepth: withDefault(is.integer(1, 1024), 256),
  inlining: withDefault(is.boolean, true),
  ...OUTPUT_RULES,
};

/** @type {typeof import('../types').startSampling} */
function startSampling(options) {
  const { interval, includeCollected, stackDepth, inlining, ...fileOptions } = checkOptions(
    'startSampling',
    options,
    RULES,
  );
  const chooseOutput = planOutput('profile', fileOptions);
  /** @param {string} kind */
  const includes = (kind) => includeCollected === true || includeCollected === kind;
  const ticket = native.startSampler(
    interval,
    stackDepth,
    includes('minor'),
    includes('major'),
    inlining,
    OWN_FOLDER,
  );
  const session = new Session('sampler', ticket, native.stopSampler);
  return {
    profile: () => new Profile(JSON.parse(session.use(native.readSampler))),
    async stop(stopOptions) {
      const output = chooseOutput(checkOptions('sampler.stop', stopOptions, OUTPUT_RULES));
      return new Profile(
        JSON.parse(await session.finish(() => native.readSampler(ticket, output))),
        output?.file,
      );
    },
    discard: () => session.discard(),
  };
}

module.exports = { startSampling };
