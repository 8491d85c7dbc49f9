'use strict';
// What a Node process's flags say about its inspector, and about loading heapline through it.
const { argumentsOf, variableOf } = require('./proc.js');

/**
 * @typedef {object} InspectorFlags
 * @property {string} host
 * @property {number} port 0 for any.
 * @property {boolean} opensAtStart
 * @property {boolean} forbidsAddons
 * @property {boolean} hidesUrl Then only the process's stderr shows how to connect.
 */

/**
 * Node's own flags, which are the words before the script. A word after a flag without `=` may be
 * that flag's value.
 * @param {string[]} words
 */
function nodeFlagsIn(words) {
  const end = words.findIndex(
    (word, at) => word === '--' || (!word.startsWith('-') && !/^-[^=]*$/.test(words[at - 1] ?? '')),
  );
  return end < 0 ? words : words.slice(0, end);
}

/**
 * @param {string[]} words Later ones count more.
 * @returns {InspectorFlags}
 */
function parseInspectorFlags(words) {
  const flags = {
    host: '127.0.0.1',
    port: 9229,
    opensAtStart: false,
    hidesUrl: false,
    forbidsAddons: false,
  };
  /** @param {string} address A host, a port, or both. */
  const setAddress = (address) => {
    const [, host, port] = /^(.*?)(?:(?:^|:)(\d+))?$/s.exec(address) ?? [];
    flags.host = host || flags.host;
    flags.port = Number(port ?? flags.port);
  };
  for (const [at, word] of words.entries()) {
    const [, spelled = '', value] = /^--([\w-]+)(?:=(.*))?$/s.exec(word) ?? [];
    const name = spelled.replaceAll('_', '-');
    if (/^inspect(-brk|-wait)?$/.test(name)) {
      flags.opensAtStart = true;
      setAddress(value ?? '');
    } else if (/^(inspect|debug)-port$/.test(name)) setAddress(value ?? words[at + 1] ?? '');
    else if (/^(no-)?addons$/.test(name)) flags.forbidsAddons = name !== 'addons';
    else if (name === 'inspect-publish-uid')
      flags.hidesUrl = !(value ?? words[at + 1] ?? '').includes('http');
  }
  return flags;
}

/**
 * Setting `process.title` erases the command line, so these are expectations, and no more.
 * @param {number} pid
 */
const inspectorFlagsOf = (pid) =>
  parseInspectorFlags([
    ...(variableOf(pid, 'NODE_OPTIONS') ?? '').replaceAll('"', '').split(' '),
    ...nodeFlagsIn(argumentsOf(pid).slice(1)),
  ]);

module.exports = { inspectorFlagsOf, parseInspectorFlags };
