'use strict';
// Finds a script's source map: in the folders given, inline, beside it, or in Node's own cache.
const path = require('node:path');
const { unescape } = require('node:querystring');
const { pathToFileURL } = require('node:url');
const { findCopy, isLocalFile, toFile } = require('./disk.js');

/**
 * @typedef {object} FoundMap
 * @property {string | Buffer} payload Its path, or the map itself.
 * @property {string[]} bases The folders that its sources may be relative to, likeliest first.
 * @property {boolean} [isOfOtherText] A loader compiled the file, so the map is not of its text.
 */

/** Next copies a part of the project into this folder, and leaves the maps behind. */
const NEXT_STANDALONE = /[\\/]\.next[\\/]standalone[\\/]/;
const COMMENT = /(?<=\/[/*][#@]\s*)sourceMappingURL=([^\s'"`*]+)[^\S\n]*(?:\*\/[^\S\n]*)?$/my;

/**
 * Only the last `sourceMappingURL=` in the code counts, and only in a comment that ends its line.
 * @param {string} code
 */
function mapUrlIn(code) {
  COMMENT.lastIndex = code.lastIndexOf('sourceMappingURL=');
  return COMMENT.exec(code)?.[1];
}

/** @param {string} url */
function decodeDataUrl(url) {
  const comma = url.indexOf(',');
  return url.slice(0, comma).endsWith(';base64')
    ? Buffer.from(url.slice(comma + 1), 'base64')
    : Buffer.from(unescape(url.slice(comma + 1)));
}

/**
 * A loader such as tsx compiles in memory, and leaves its maps with Node.
 * @param {string} name
 */
function cachedMap(name) {
  try {
    return require('node:module').findSourceMap(name)?.payload;
  } catch {
    return undefined;
  }
}

/**
 * A string result says why the map cannot be had, as in "is missing". Undefined means that the
 * script has no map and names none.
 * @param {string} name The script's name, as V8 has it.
 * @param {string | undefined} code
 * @param {string[]} folders
 * @param {(name: string) => object | undefined} [loadersMap]
 * @returns {FoundMap | string | undefined}
 */
function findMap(name, code, folders, loadersMap = cachedMap) {
  const file = toFile(name);
  const home = path.dirname(file);
  const url = code && mapUrlIn(code);
  if (url?.startsWith('data:')) return { payload: decodeDataUrl(url), bases: [home] };

  const base = pathToFileURL(file).href;
  const named = url && URL.canParse(url, base) ? new URL(url, base) : undefined;
  const mapFile =
    findCopy(folders, `${file}.map`) ??
    (named && findCopy(folders, unescape(named.pathname))) ??
    [named ? toFile(named.href) : '', `${file}.map`]
      .flatMap((one) => [one, one.replace(NEXT_STANDALONE, path.sep)])
      .find(isLocalFile);
  if (mapFile) return { payload: mapFile, bases: [path.dirname(mapFile), home] };

  const cached = !url && code !== undefined && loadersMap(name);
  if (cached)
    return { payload: Buffer.from(JSON.stringify(cached)), bases: [home], isOfOtherText: true };
  if (!url) return undefined;
  return named?.protocol === 'file:' ? 'is missing' : 'is not on this machine, and none is fetched';
}

module.exports = { cachedMap, findMap };
