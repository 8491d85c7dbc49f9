'use strict';
// Options that come from HEAPLINE_ variables.
const { checkArgument } = require('../options.js');

/** @typedef {Record<string, [option: string, parse: (text: string) => unknown]>} Variables */

/**
 * Has only the options whose variables are set.
 * @param {string} caller
 * @param {Variables} variables
 * @param {Record<string, import('../options.js').Rule<any>>} rules
 * @param {NodeJS.ProcessEnv} [env]
 * @returns {Record<string, any>}
 */
function optionsFromEnvironment(caller, variables, rules, env = process.env) {
  const entries = Object.entries(variables).flatMap(([variable, [option, parse]]) => {
    const text = env[variable];
    return text
      ? [[option, checkArgument(caller, variable, parse(text) ?? text, rules[option])]]
      : [];
  });
  return Object.fromEntries(entries);
}

module.exports = { optionsFromEnvironment };
