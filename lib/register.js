'use strict';
// node -r heapline/register app.js: arms every thread, and may watch it, as the HEAPLINE_ variables say.
const { arm } = require('./capture/arm.js');
const { ARM_RULES } = require('./capture/arm-settings.js');
const { optionsFromEnvironment } = require('./capture/environment.js');
const { isCoded } = require('./errors.js');
const { parseBytes, parseDuration } = require('./text/amounts.js');

/** @param {string} text */
const parseFlag = (text) =>
  ({ 1: true, true: true, on: true, 0: false, false: false, off: false })[text.toLowerCase()];

/** @type {Record<string, [option: keyof typeof ARM_RULES, parse: (text: string) => unknown]>} */
const VARIABLES = {
  HEAPLINE_DIR: ['dir', String],
  HEAPLINE_SIGNAL: [
    'signal',
    (text) => (text === 'none' ? text : text.toUpperCase().replace(/^(SIG)?/, 'SIG')),
  ],
  HEAPLINE_KIND: ['kind', String],
  HEAPLINE_DURATION: ['durationMs', parseDuration],
  HEAPLINE_STACKS: ['stacks', (text) => parseFlag(text) ?? text.toLowerCase()],
  HEAPLINE_MODE: ['mode', String],
  HEAPLINE_GZIP: ['gzip', parseFlag],
  HEAPLINE_STRINGS: ['strings', parseFlag],
  HEAPLINE_REDACT: ['redact', parseFlag],
  HEAPLINE_KEEP_IDS: ['keepIds', parseFlag],
  HEAPLINE_FORCE: ['force', parseFlag],
  HEAPLINE_ON_OOM: ['onOom', parseFlag],
  HEAPLINE_HEAP_THRESHOLD: ['heapThresholdBytes', parseBytes],
  HEAPLINE_RSS_THRESHOLD: ['rssThresholdBytes', parseBytes],
  HEAPLINE_MAX_FILES: ['maxFiles', Number],
  HEAPLINE_MAX_BYTES: ['maxBytes', parseBytes],
};

/** @type {import('./capture/environment.js').Variables} */
const WATCH_VARIABLES = {
  HEAPLINE_WATCH_INTERVAL: ['intervalMs', parseDuration],
  HEAPLINE_WATCH_INLINING: ['inlining', parseFlag],
  HEAPLINE_WATCH_CENSUS: ['census', parseFlag],
  HEAPLINE_WATCH_SNAPSHOT: [
    'snapshot',
    (text) => parseFlag(text) && (process.env.HEAPLINE_DIR || '.'),
  ],
  HEAPLINE_SOURCE_MAPS: ['sourceMaps', (text) => parseFlag(text) ?? text],
  HEAPLINE_STRINGS: ['strings', parseFlag],
  HEAPLINE_REDACT: ['redact', parseFlag],
};

function startWatching() {
  const { WATCH_RULES, watch } = require('./watch/watcher.js');
  watch(optionsFromEnvironment('heapline/register', WATCH_VARIABLES, WATCH_RULES)).on(
    'leak',
    (leak) => {
      const text = require('./text/watch-text.js').formatWatchedLeak(leak);
      console.error(`heapline: process ${process.pid}, thread ${leak.threadId}: ${text}`);
    },
  );
}

// A mistake stops the start. A process that is wrongly believed to be armed dies of the signal.
try {
  arm(optionsFromEnvironment('heapline/register', VARIABLES, ARM_RULES));
  if (parseFlag(process.env.HEAPLINE_WATCH || '0') !== false) startWatching();
} catch (error) {
  if (isCoded(error, 'SAMPLER_BUSY')) console.error(`heapline: not watching. ${error.message}`);
  // It can be named twice, in NODE_OPTIONS and on the command line.
  else if (!isCoded(error, 'ALREADY_STARTED')) throw error;
}
