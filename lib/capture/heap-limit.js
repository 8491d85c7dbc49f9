'use strict';
// The limit that the user has set on a thread's old generation.
const { resourceLimits } = require('node:worker_threads');
const { COMMAND_LINE } = require('../native/load.js');

/**
 * @param {string} commandLine NODE_OPTIONS, and then Node's flags.
 * @returns {number | undefined}
 */
function oldSpaceMbIn(commandLine) {
  const given = [...commandLine.matchAll(/--max[-_]old[-_]space[-_]size[= ](\d+)/g)].at(-1);
  return given && Number(given[1]);
}

const OLD_SPACE_MB = oldSpaceMbIn(COMMAND_LINE) ?? resourceLimits.maxOldGenerationSizeMb;

module.exports = { OLD_SPACE_MB, oldSpaceMbIn };
