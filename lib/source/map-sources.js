'use strict';
// What the name of a source in a map stands for: which file, and whether it is the user's at all.
const fs = require('node:fs');
const path = require('node:path');
const { unescape } = require('node:querystring');
const { isLocalFile, reach, toFile } = require('./disk.js');
const { packageFolderOf } = require('./packages.js');

/**
 * @typedef {object} MapSource
 * @property {string} file Relative if a bundler named it from the project's root, and it is not on
 *   disk.
 * @property {boolean} isThirdParty Known not to be the user's, wherever the file is.
 * @property {boolean} hasQuery As in `Cart.vue?vue&type=script`: a part of the file, or made from
 *   it.
 */

/** What bundlers put before a path from the project's root. */
const BUNDLER_PREFIX =
  /^(?:(?:webpack|rspack):\/\/(?:@[^/]*\/)?[^/]*\/|webpack-internal:\/\/\/(?:\([^/]*\)\/)?|turbopack:\/\/\/?(?:\[project\]\/)?)/;
/** The names of the code that bundlers and their plug-ins add. */
const ADDED_BY_BUNDLER =
  /^(?:webpack\/(?:bootstrap|runtime\/|(?:before-|after-)?startup|universalModule)|external |ignored\||\?|\[(?:turbopack|next|externals)\])|(?:^|\/)(?:\0|virtual:)/;
/**
 * webpack copies the names in a package's own map, such as `../../src/a.ts`, without the package's
 * folder.
 */
const OF_UNNAMED_PACKAGE = /^(?:\.\.\/)+(src\/.*)/;

/**
 * @param {string} folder
 * @returns {string[]} The folder and all of its ancestors.
 */
const foldersUpFrom = (folder) =>
  folder === path.dirname(folder) ? [folder] : [folder, ...foldersUpFrom(path.dirname(folder))];

/** @param {string} name */
const spellingsOf = (name) => [
  ...new Set([name, unescape(name)].flatMap((one) => [one, one.replace(/\?.*/s, '')])),
];

/**
 * @param {string} folder
 * @returns {string[]} The folders of the packages in it, scoped ones included.
 */
function packagesIn(folder) {
  try {
    return fs
      .readdirSync(reach(folder))
      .flatMap((name) =>
        name.startsWith('@') ? packagesIn(path.join(folder, name)) : path.join(folder, name),
      );
  } catch {
    return [];
  }
}

/**
 * Next's output has the layout of the project, so its `app/page.js` is found before the real one.
 * @param {string} file
 * @param {string} root
 */
const isOutput = (file, root) =>
  isLocalFile(`${file}.map`) && !isLocalFile(path.join(root, 'package.json'));

class MapSources {
  #bases;
  #packageFolder;
  /**
   * Where the project's root may be. The sources of a package's bundle are not outside the package.
   */
  #roots;
  /** @type {string[] | undefined} */
  #installed;

  /**
   * @param {string[]} bases The folders that names may be relative to. The script's own is the
   *   last.
   */
  constructor(bases) {
    const home = String(bases.at(-1));
    this.#bases = bases;
    this.#packageFolder = packageFolderOf(path.join(home, path.sep));
    this.#roots = foldersUpFrom(home).filter((root) => root.startsWith(this.#packageFolder ?? ''));
  }

  /**
   * @param {string} name With the map's `sourceRoot`.
   * @returns {MapSource}
   */
  resolve(name) {
    const inProject = name.replace(BUNDLER_PREFIX, '');
    const spellings = spellingsOf(inProject);
    const plain = String(spellings.at(-1));
    const hasQuery = plain !== unescape(inProject);
    if (ADDED_BY_BUNDLER.test(unescape(inProject)))
      return {
        file: unescape(inProject).replace(/^(?:\.\.\/)+|\0/g, ''),
        isThirdParty: true,
        hasQuery,
      };
    const isFromRoot = inProject !== name;
    if (!isFromRoot && /^[a-z][\w+.-]+:/i.test(name))
      return { file: toFile(name.replace(/\?.*/s, '')), isThirdParty: false, hasQuery };

    const folders = isFromRoot ? this.#roots : this.#bases;
    const onDisk = folders
      .flatMap((folder) => spellings.map((one) => ({ folder, file: path.resolve(folder, one) })))
      .find(
        ({ folder, file }) => isLocalFile(file) && !(isFromRoot && isOutput(file, folder)),
      )?.file;
    const unnamed = isFromRoot && !onDisk && OF_UNNAMED_PACKAGE.exec(plain)?.[1];
    const file =
      onDisk ??
      (unnamed ? this.#findInPackages(unnamed) : undefined) ??
      (isFromRoot ? path.normalize(plain) : path.resolve(String(folders.at(-1)), plain));
    return { file: onDisk ?? this.#keptInPackage(file, plain), isThirdParty: !!unnamed, hasQuery };
  }

  /**
   * Moves a source that is not on disk into the folder of the script's package. The names in a
   * package's map can lead out into its repository, and would then be taken for the user's code.
   * @param {string} file Not on disk.
   * @param {string} name
   */
  #keptInPackage(file, name) {
    const [own, other] = [this.#packageFolder, packageFolderOf(file)];
    if (!own || own === other || (other && /node_modules/.test(name))) return file;
    if (other && isLocalFile(path.join(other, 'package.json'))) return file;
    return path.join(own, name.replace(/^(?:\.{1,2}\/)+/, ''));
  }

  /**
   * The file of this name, if just one installed package has it.
   * @param {string} name
   */
  #findInPackages(name) {
    this.#installed ??= this.#roots.flatMap((root) => packagesIn(path.join(root, 'node_modules')));
    const found = this.#installed.map((folder) => path.join(folder, name)).filter(isLocalFile);
    // The nearer copy of a package is the one that gets imported.
    return new Set(found.map((file) => file.replace(/.*node_modules/, ''))).size === 1
      ? found[0]
      : undefined;
  }
}

module.exports = { MapSources };
