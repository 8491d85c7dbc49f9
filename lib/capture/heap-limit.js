'use strict';
// The limit that the user has set on a thread's old generation.
const { resourceLimits } = require('node:worker_threads');

/**
 * @param {string} commandLine NODE_OPTIONS, and then Node's flags.
 * @returns {number | undefined}
 */
function oldSpaceMbIn(commandLine) {
  const given = [...commandLine.matchAll(/--max[-_]old[-_]space[-_]size[= ](\d+)/g)].at(-1);
  return given && Number(given[1]);
}

/** As it was when heapline was loaded, since a program may change NODE_OPTIONS for its children. */
const COMMAND_LINE = [process.env.NODE_OPTIONS, ...process.execArgv].join(' ');
const OLD_SPACE_MB = oldSpaceMbIn(COMMAND_LINE) ?? resourceLimits.maxOldGenerationSizeMb;

module.exports = { OLD_SPACE_MB, oldSpaceMbIn };
