'use strict';
// What the methods of containers, emitters and promises do to their entries.
const { calledName } = require('./syntax.js');

/** `empties` may drop any number of entries at once, and `removes` drops one. */
const EFFECTS = /** @type {const} */ ([
  ['adds', /^(push|unshift|set|add|register|then|catch|finally)$/],
  ['listens', /^(on|once|addListener|prependListener|prependOnceListener|addEventListener)$/],
  ['removes', /^(delete|shift|pop|unregister|off|removeListener|removeEventListener)$/],
  ['empties', /^(clear|splice|removeAllListeners)$/],
]);

/**
 * @param {import('./syntax.js').AstNode} call
 * @returns {(typeof EFFECTS)[number][0] | undefined}
 */
function effectOfCall(call) {
  const name = String(calledName(call));
  if (name === 'splice' && call.arguments[1]?.value === 0) return 'adds';
  return EFFECTS.find(([, names]) => names.test(name))?.[0];
}

module.exports = { effectOfCall };
