'use strict';
// Gathers the code whose names survive redaction, and redacts existing files.
const fs = require('node:fs');
const path = require('node:path');
const vm = require('node:vm');
const { codedError, messageOf } = require('../errors.js');
const { JOB_RULES, runJob } = require('../native/job.js');
const { native } = require('../native/load.js');
const { checkArgument, checkOptions, is, toPath, withDefault } = require('../options.js');

const SCRIPT = /\.([cm]?[jt]sx?|vue|svelte)$/;

/** The names of V8's built-ins, from a context that the program has never touched. */
function builtInNames() {
  const names = new Set();
  const seen = new Set([vm.runInNewContext('globalThis')]);
  for (const object of seen) {
    const descriptors = Object.getOwnPropertyDescriptors(object);
    for (const name of Object.keys(descriptors)) names.add(name);
    const values = [
      Object.getPrototypeOf(object),
      ...Object.values(descriptors).map((descriptor) => descriptor.value),
    ];
    for (const value of values) if (Object(value) === value) seen.add(value);
  }
  return [...names].join(' ');
}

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
  // Node has no other way to read its own library.
  const library = Object.values(/** @type {any} */ (process).binding('natives'));
  try {
    return { source: [builtInNames(), ...library].join('\n'), scripts: folders.flatMap(scriptsIn) };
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
  if (
    fs.existsSync(from) &&
    fs.existsSync(file) &&
    fs.realpathSync(from) === fs.realpathSync(file)
  ) {
    throw codedError(
      'INVALID_OPTION',
      `redact: the output must be another file than the input, ${from}, since redaction cannot be undone.`,
    );
  }
  const destination = {
    file,
    gzip: gzip ?? file.endsWith('.gz'),
    knownCode: knownCode(sources.map(toPath)),
  };
  await runJob(job, (progress) => native.redact(progress, from, destination), from);
  return { file, bytes: fs.statSync(file).size };
}

module.exports = { knownCode, redact };
