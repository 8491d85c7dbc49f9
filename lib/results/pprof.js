'use strict';
// A sampling profile in pprof's format.
const { gzipSync } = require('node:zlib');
const { Profile, StringTable } = require('pprof-format');
const { ANONYMOUS } = require('../source/sources.js');
const { callsOf } = require('./profile.js');

/**
 * V8's files do not keep the sizes of single objects, so there are bytes and no counts.
 * @param {import('../types').Profile} profile
 */
function encodePprof(profile) {
  const stringTable = new StringTable();
  /** @param {string} text */
  const string = (text) => stringTable.dedup(text);
  const calls = callsOf(profile);
  /** @type {Map<import('../types').Frame, number>} */
  const ids = new Map();
  const sample = calls
    .filter((call) => call.selfBytes > 0)
    .map((call) => {
      const locationId = [];
      for (let at = /** @type {typeof call.caller} */ (call); at; at = at.caller) {
        if (!ids.has(at.frame)) ids.set(at.frame, ids.size + 1);
        locationId.push(Number(ids.get(at.frame)));
      }
      return { locationId, value: [call.selfBytes] };
    });
  const type = string(profile.includeCollected ? 'alloc_space' : 'inuse_space');
  const encoded = new Profile({
    stringTable,
    sample,
    sampleType: [{ type, unit: string('bytes') }],
    periodType: { type: string('space'), unit: string('bytes') },
    period: profile.interval ?? 0,
    durationNanos: BigInt(Math.round((profile.durationMs ?? 0) * 1e6)),
    location: [...ids].map(([{ line }, id]) => ({ id, line: [{ functionId: id, line }] })),
    function: [...ids].map(([{ functionName, file, line }, id]) => {
      // pprof joins functions by name.
      const name =
        functionName === ANONYMOUS && file
          ? `(anonymous:${file.split(/[\\/]/).at(-1)}:${line})`
          : functionName;
      return { id, name: string(name), filename: string(file), startLine: line };
    }),
  }).encode();
  return gzipSync(encoded);
}

module.exports = { encodePprof };
