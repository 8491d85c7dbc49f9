'use strict';
// The words of a program's code. Any other name is its data. See src/core/analysis/privacy/vocabulary.h.
const { runJob } = require('../native/job.js');
const { native } = require('../native/load.js');

/** What stands in for data. */
const HIDDEN = '…';

class Words {
  #handle;

  /**
   * @param {import('../native/binding').Handle<'words'>} handle
   * @param {boolean} isWhole They come from a heap, and so from all of the code.
   */
  constructor(handle, isWhole) {
    this.isWhole = isWhole;
    this.#handle = handle;
  }

  /**
   * Node's and V8's own words are always among them.
   * @param {object} code
   * @param {import('../native/binding').Handle<'heap'>[]} code.heaps
   * @param {string[]} [code.scripts] Files, besides those that the heaps name.
   * @param {string[]} [code.sources] Pieces of code.
   * @param {import('../types').JobOptions} [job]
   */
  static async of({ heaps, scripts = [], sources = [] }, job = {}) {
    const code = JSON.stringify({
      scripts,
      sources: sources.map((text) => String(Buffer.from(text))),
    });
    return new Words(
      await runJob(job, (progress) => native.gatherWords(progress, heaps, code)),
      heaps.length > 0,
    );
  }

  /** @param {string} name A property, a key or an index. */
  has = (name) => name === '' || native.isWord(this.#handle, name);

  /** @param {string} name */
  key = (name) => (this.has(name) ? name : HIDDEN);

  /** @param {string} name Of a class, a function, or one of V8's structures. */
  node = (name) => native.publicNodeName(this.#handle, name) ?? HIDDEN;

  /** @param {string} name */
  script = (name) => native.publicScriptName(this.#handle, name);
}

module.exports = { HIDDEN, Words };
