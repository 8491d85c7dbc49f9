'use strict';
// The options of `arm()`, and what the addon makes of them. This loads no addon, since they may be
// for another process's Node.
const os = require('node:os');
const { OWN_FOLDER } = require('../native/own-folder.js');
const { checkOptions, is, withDefault } = require('../options.js');
const { SNAPSHOT_RULES, orderFor } = require('./snapshot-options.js');

/** Node keeps SIGUSR1 for its debugger, and the rest cannot be caught or mean a fault. */
const SIGNALS = [
  'SIGUSR2',
  'SIGHUP',
  'SIGINT',
  'SIGQUIT',
  'SIGTERM',
  'SIGALRM',
  'SIGURG',
  'SIGWINCH',
  'SIGIO',
  'SIGPWR',
  'SIGTTIN',
  'SIGTTOU',
  'SIGXCPU',
  'SIGVTALRM',
  'SIGBREAK',
].filter((name) => name in os.constants.signals);

const ARM_RULES = {
  dir: withDefault(is.path, '.'),
  signal: withDefault(
    is.oneOf([...SIGNALS, 'none']),
    SIGNALS.includes('SIGUSR2') ? 'SIGUSR2' : 'none',
  ),
  kind: withDefault(is.oneOf(['snapshot', 'profile', 'timeline']), 'snapshot'),
  durationMs: withDefault(is.number(1, 2 ** 31), 30_000),
  stacks: withDefault(is.oneOf([true, false, 'sampled']), 'sampled'),
  strings: withDefault(is.boolean, false),
  gzip: withDefault(is.boolean, false),
  onOom: withDefault(is.boolean, false),
  heapThresholdBytes: withDefault(is.number(1, 2 ** 53), 0),
  rssThresholdBytes: withDefault(is.number(1, 2 ** 53), 0),
  maxFiles: withDefault(is.integer(1), 10),
  maxBytes: withDefault(is.number(1, 2 ** 53), 10 * 2 ** 30),
  ...SNAPSHOT_RULES,
};

/**
 * All that the addon needs but for the thread's own facts and an absolute `dir`.
 * @param {import('../types').ArmOptions | undefined} options
 * @param {Parameters<typeof orderFor>[2]} process The one that is to be armed.
 */
function armSettings(options, process) {
  const { signal, strings, redact, ...settings } = checkOptions('arm', options, ARM_RULES);
  return {
    ...settings,
    ...orderFor('arm', settings, process),
    signalName: signal,
    signal: os.constants.signals[/** @type {NodeJS.Signals} */ (signal)] ?? 0,
    // Its files are redacted by default. To say so in words also turns away `capture --strings`.
    strings: strings && !redact,
    redact: Boolean(redact),
    ownFolder: OWN_FOLDER,
  };
}

module.exports = { ARM_RULES, armSettings };
