'use strict';
// A page lists each frame once, and refers to it by its position.
const { frameKey } = require('../source/sources.js');

class FrameTable {
  /** @type {import('../types').Frame[]} */
  frames = [];
  /** @type {Map<string, number>} */
  #positions = new Map();

  /** @param {import('../types').Frame} frame */
  positionOf = ({ functionName, file, line, column, isThirdParty }) => {
    const frame = { functionName, file, line, column, ...(isThirdParty && { isThirdParty }) };
    const key = frameKey(frame);
    if (!this.#positions.has(key)) this.#positions.set(key, this.frames.push(frame) - 1);
    return Number(this.#positions.get(key));
  };
}

module.exports = { FrameTable };
