'use strict';
// A file of routes: a URL or a path on each line, with a method before it if that is not the usual
// one.
const { codedError } = require('../errors.js');
const { urlWithoutData } = require('../privacy/urls.js');
const { readSavedText } = require('../results/json-file.js');
const { clip } = require('../text/printable.js');
const { fillIn } = require('./placeholder.js');

/** @param {string} url */
const isHttpUrl = (url) => /^https?:\/\//.test(url) && URL.canParse(fillIn(url, 0));

/** @param {string} url */
const originOf = (url) => new URL(fillIn(url, 0)).origin;

/**
 * @param {string} file
 * @param {{ base?: string, method: string }} defaults
 * @returns {import('./workloads/workload').Route[]}
 */
function readRoutes(file, { base, method: usual }) {
  const routes = new Map();
  let origin = base && originOf(base);
  for (const [at, text] of readSavedText(file, 'a list of URLs')
    .split(/\r\n?|\n/)
    .entries()) {
    const line = text.replace(/(^|\s)#.*/, '').trim();
    if (line === '') continue;
    /** @param {string} problem */
    const refuse = (problem) =>
      codedError(
        'INVALID_OPTION',
        `${file}:${at + 1}: "${clip(line.replace(/\S*[/@?]\S*/g, urlWithoutData), 80)}" ${problem}`,
      );
    const [, method = usual, target] = /** @type {string[]} */ (
      /^(?:([a-z-]+)\s+)?([^]*)$/i.exec(line)
    );
    if (target.startsWith('/') && !origin)
      throw refuse('is a path. Name its server with --url, as in --url http://localhost:3000.');
    const url = target.startsWith('/') ? origin + target : target;
    if (!isHttpUrl(url)) throw refuse('is no URL or path. Write `/page` or `POST /orders`.');
    origin ??= originOf(url);
    if (originOf(url) !== origin)
      throw refuse(`is not on ${origin}. The routes of one file are hunted together, on one port.`);
    routes.set(`${method.toUpperCase()} ${url}`, { method: method.toUpperCase(), url });
  }
  if (routes.size === 0)
    throw codedError(
      'EMPTY_FILE',
      `Expected a list of URLs, but ${file} has only comments. Add one.`,
    );
  return [...routes.values()];
}

module.exports = { isHttpUrl, readRoutes };
