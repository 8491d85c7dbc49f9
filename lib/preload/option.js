'use strict';
// The one word in NODE_OPTIONS by which a command's Node processes load a file of heapline's.
//
// The file's settings are part of its path, in a folder that is left again by `..`. A launcher such
// as Turborepo passes NODE_OPTIONS on, but no variable that it does not know.
const path = require('node:path');

/** @typedef {{ file: string, settings: object }} Preload */

const MARK = 'heapline-with-';
/** Under these, Node would refuse to read our file, and fail. */
const SANDBOX = /(?<![\w-])--(experimental-)?permission(?![\w-])/;

/** @param {string} file */
const patternFor = (file) =>
  new RegExp(String.raw`--require "[^"]*${MARK}([\w-]+)[\\/]+\.\.[\\/]+${path.basename(file)}" ?`);

/**
 * @param {Preload} preload
 * @param {string | undefined} nodeOptions
 * @param {unknown[]} command Its words.
 */
function withPreload({ file, settings }, nodeOptions, command) {
  if ([nodeOptions, ...command].some((word) => typeof word === 'string' && SANDBOX.test(word)))
    return nodeOptions;
  // That of a command which runs under another is the one that counts.
  if (nodeOptions && patternFor(file).test(nodeOptions)) return nodeOptions;
  const folder = MARK + Buffer.from(JSON.stringify(settings)).toString('base64url');
  const spelled = [path.dirname(file), folder, '..', path.basename(file)].join(path.sep);
  const option = `--require ${JSON.stringify(spelled)}`;
  return nodeOptions === undefined ? option : `${option} ${nodeOptions}`;
}

/**
 * Undoes `withPreload`.
 * @param {string} file
 * @param {string} nodeOptions
 * @returns {{ settings: any, nodeOptions: string | undefined } | undefined}
 */
function withoutPreload(file, nodeOptions) {
  const found = patternFor(file).exec(nodeOptions);
  if (!found) return undefined;
  const rest = nodeOptions.replace(found[0], '');
  return {
    settings: JSON.parse(Buffer.from(found[1], 'base64url').toString()),
    nodeOptions: rest || found[0].endsWith(' ') ? rest : undefined,
  };
}

/**
 * The environment for a command.
 * @param {Preload} preload
 * @param {unknown[]} command
 * @param {NodeJS.ProcessEnv} [env]
 * @returns {NodeJS.ProcessEnv}
 */
function preloading(preload, command, env = process.env) {
  const options = withPreload(preload, env.NODE_OPTIONS, command);
  return { ...env, ...(options !== undefined && { NODE_OPTIONS: options }) };
}

module.exports = { preloading, withPreload, withoutPreload };
