'use strict';
// Spells a holder as code would: `activityLog.entries`. lib/results/selector.js reads it back.

/** @typedef {import('../types').HolderParts} HolderParts */

const IDENTIFIER = /^[A-Za-z_$#\u0080-\uffff][\w$#\u0080-\uffff]*$/;
const DIGITS = /^\d+$/;

/** @param {HolderParts['root']} root */
function spellRoot({ kind, name }) {
  if (kind === 'global') return 'globalThis';
  if (kind === 'string') return '(string)';
  return kind === 'memory' ? `(${name})` : name;
}

/**
 * @param {string} owner As spelled so far.
 * @param {HolderParts['segments'][number]} segment
 */
function withSegment(owner, { kind, name = '' }) {
  switch (kind) {
    case 'leadsTo':
      return `${owner} → ${name}`;
    case 'localOf':
      return `${owner} (in ${name})`;
    case 'madeBy':
      return `${owner} (from ${name})`;
    case 'pinnedBy':
      return `${owner} (pinned by ${name || 'native code'})`;
    case 'weakMapValue':
      // A minified name says less than none.
      return `${name.length > 2 ? name : 'weakMap'}.get(${owner})`;
    case 'mapValue':
      return `${owner}.get(${name ? JSON.stringify(name) : '…'})`;
    case 'chain':
      return `${owner} (chain of ${name})`;
    case 'anyEntry':
      return `${owner}[*]`;
    case 'withheld':
      return `${owner}[…]`;
    case 'symbol':
      return `${owner}[Symbol(${name})]`;
    default:
      if (IDENTIFIER.test(name)) return `${owner}.${name}`;
      return `${owner}[${DIGITS.test(name) ? name : JSON.stringify(name)}]`;
  }
}

/** @param {HolderParts} holder */
const spellHolder = ({ root, segments }) => segments.reduce(withSegment, spellRoot(root));

/**
 * The two fields by which a row names its holder to users.
 * @param {HolderParts} holderParts
 */
const holderFields = (holderParts) => ({ holder: spellHolder(holderParts), holderParts });

/**
 * Memory that is outside any object.
 * @param {string} name
 * @returns {HolderParts}
 */
const memoryHolder = (name) => ({ root: { kind: 'memory', name }, segments: [], container: '' });

module.exports = { spellHolder, holderFields, memoryHolder };
