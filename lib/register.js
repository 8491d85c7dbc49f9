'use strict';
// node -r heapline/register app.js: arms every thread, as the HEAPLINE_ variables say.
const { ARM_RULES, arm } = require('./capture/arm.js');
const { isCoded } = require('./errors.js');
const { checkArgument } = require('./options.js');
const { parseBytes, parseDuration } = require('./text/amounts.js');

/** @param {string} text */
const parseFlag = (text) => ({ 1: true, true: true, 0: false, false: false })[text.toLowerCase()];

/** @type {Record<string, [option: keyof typeof ARM_RULES, parse: (text: string) => unknown]>} */
const VARIABLES = {
  HEAPLINE_DIR: ['dir', String],
  HEAPLINE_SIGNAL: [
    'signal',
    (text) => (text === 'none' ? text : text.toUpperCase().replace(/^(SIG)?/, 'SIG')),
  ],
  HEAPLINE_KIND: ['kind', String],
  HEAPLINE_DURATION: ['durationMs', parseDuration],
  HEAPLINE_STACKS: ['stacks', parseFlag],
  HEAPLINE_MODE: ['mode', String],
  HEAPLINE_GZIP: ['gzip', parseFlag],
  HEAPLINE_REDACT: ['redact', parseFlag],
  HEAPLINE_KEEP_IDS: ['keepIds', parseFlag],
  HEAPLINE_FORCE: ['force', parseFlag],
  HEAPLINE_ON_OOM: ['onOom', parseFlag],
  HEAPLINE_HEAP_THRESHOLD: ['heapThresholdBytes', parseBytes],
  HEAPLINE_RSS_THRESHOLD: ['rssThresholdBytes', parseBytes],
  HEAPLINE_MAX_FILES: ['maxFiles', Number],
  HEAPLINE_MAX_BYTES: ['maxBytes', parseBytes],
};

/** @type {Record<string, unknown>} */
const options = {};
for (const [variable, [option, parse]] of Object.entries(VARIABLES)) {
  const text = process.env[variable];
  // A mistake stops the start. A process that is wrongly believed to be armed dies of the signal.
  if (text)
    options[option] = checkArgument(
      'heapline/register',
      variable,
      parse(text) ?? text,
      /** @type {any} */ (ARM_RULES[option]),
    );
}

if (process.env.HEAPLINE_WATCH && require('node:worker_threads').isMainThread) {
  console.error('heapline: this release has no watcher, so HEAPLINE_WATCH does nothing.');
}

try {
  arm(options);
} catch (error) {
  // It can be named twice, in NODE_OPTIONS and on the command line.
  if (!isCoded(error, 'ALREADY_STARTED')) throw error;
}
