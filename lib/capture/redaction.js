'use strict';
// Redacts existing files.
const fs = require('node:fs');
const path = require('node:path');
const { codedError, messageOf } = require('../errors.js');
const { JOB_RULES, runJob } = require('../native/job.js');
const { native } = require('../native/load.js');
const { checkNotACapture } = require('../not-a-capture.js');
const { checkArgument, checkOptions, is, toPath, withDefault } = require('../options.js');

const SCRIPT = /\.([cm]?[jt]sx?|vue|svelte)$/;

/** @param {string} folder */
function scriptsIn(folder) {
  /** @type {string[]} */
  const scripts = [];
  const folders = [folder];
  for (const current of folders) {
    for (const entry of fs.readdirSync(current, { withFileTypes: true })) {
      if (entry.isDirectory()) folders.push(path.join(current, entry.name));
      else if (SCRIPT.test(entry.name)) scripts.push(path.join(current, entry.name));
    }
  }
  return scripts;
}

/**
 * @param {string[]} folders
 * @returns {import('../native/binding').KnownCode}
 */
function knownCode(folders) {
  try {
    return { scripts: folders.flatMap(scriptsIn) };
  } catch (error) {
    throw codedError(
      'UNREADABLE',
      `The sources cannot be read (${messageOf(error)}). Name the folder that has the program's code.`,
    );
  }
}

/** @type {typeof import('../types').redact} */
async function redact(input, output, options) {
  checkArgument('redact', 'input', input, is.path);
  checkArgument('redact', 'output', output, is.path);
  const { sources, gzip, ...job } = checkOptions('redact', options, {
    sources: withDefault(is.listOf(is.path), []),
    gzip: is.boolean,
    ...JOB_RULES,
  });
  const [from, file] = [input, output].map((given) => path.resolve(toPath(given)));
  checkNotACapture(file);
  const destination = {
    file,
    gzip: gzip ?? file.endsWith('.gz'),
    knownCode: knownCode(sources.map(toPath)),
  };
  await runJob(job, (progress) => native.redact(progress, from, destination), from);
  return { file, bytes: fs.statSync(file).size };
}

module.exports = { redact };
