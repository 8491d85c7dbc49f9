'use strict';

/**
 * The environment in which every Node process and Worker loads a file before anything else.
 * @param {string} file
 * @param {Record<string, string>} variables What that file reads.
 * @returns {NodeJS.ProcessEnv}
 */
const preloading = (file, variables) => ({
  ...process.env,
  ...variables,
  NODE_OPTIONS: `--require ${JSON.stringify(file)} ${process.env.NODE_OPTIONS ?? ''}`,
});

module.exports = { preloading };
