'use strict';
// Which module a place in a bundle is from, by the comments that bundlers leave before each one.
const path = require('node:path');
const { countWhile } = require('../sorted.js');
const { isLocalFile } = require('./disk.js');
const { packageFolderOf } = require('./packages.js');

/** Rolldown's, esbuild's and webpack's. */
const COMMENT =
  /^[ \t]*(?:\/\/#region |;?\/\/ (?:CONCATENATED MODULE: )?|\/\*\*\*\/ ")(\S+\.(?:[cm]?[jt]sx?|json|vue|svelte|astro))(?:\?\S*?)?(?:":?)?\r?$/gm;
/** A script with fewer is no bundle: it only names a file or two. */
const MIN_MODULES = 3;

class BundledModules {
  #folder;
  #starts;

  /**
   * @param {string} file
   * @param {string} text
   */
  constructor(file, text) {
    const found = Array.from(text.matchAll(COMMENT), ({ index, 1: name }) => ({ index, name }));
    this.#folder = path.dirname(file);
    this.#starts = found.length >= MIN_MODULES ? found : [];
  }

  /**
   * @param {number} offset
   * @returns {{ isThirdParty?: boolean, module?: string }} Nothing for the user's own.
   */
  ownerAt(offset) {
    const { name = '' } =
      this.#starts[countWhile(this.#starts, ({ index }) => index <= offset) - 1] ?? {};
    if (name.startsWith('\\0')) return { isThirdParty: true };
    return packageFolderOf(name) ? { isThirdParty: true, module: this.#onDisk(name) } : {};
  }

  /** @param {string} name From the project's root, which is some folder above the bundle. */
  #onDisk(name) {
    for (let folder = this.#folder; folder !== path.dirname(folder); folder = path.dirname(folder))
      if (isLocalFile(path.resolve(folder, name))) return path.resolve(folder, name);
    return name;
  }
}

module.exports = { BundledModules };
