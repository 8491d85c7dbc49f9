'use strict';
// Programs from conda-forge that the builds for other systems need. Each is installed once.
const fs = require('node:fs');
const path = require('node:path');
const { findProgram, run, userCache } = require('./run.js');

/** The oldest that official Node runs on. */
const GLIBC = '2.28';
const ARCHES = {
  x64: { conda: 'linux-64', triple: 'x86_64-conda-linux-gnu' },
  arm64: { conda: 'linux-aarch64', triple: 'aarch64-conda-linux-gnu' },
};

/** @typedef {keyof typeof ARCHES} Arch */

/**
 * @param {string} name Of its folder.
 * @param {string[]} args The packages, and any flags.
 * @returns {string} That folder.
 */
function install(name, args) {
  const prefix = path.join(userCache, name);
  if (fs.existsSync(path.join(prefix, 'bin'))) return prefix;
  if (!findProgram('micromamba'))
    throw new Error(`Installing ${args.at(-1)} needs micromamba on the PATH.`);
  // A failed install leaves a folder that micromamba then refuses.
  fs.rmSync(prefix, { recursive: true, force: true });
  const flags = ['--yes', '--quiet', '--prefix', prefix, '--channel', 'conda-forge'];
  run('micromamba', ['create', ...flags, ...args], {
    stdio: ['ignore', 2, 2],
    // It cannot tell the glibc of another architecture.
    env: { ...process.env, CONDA_OVERRIDE_GLIBC: GLIBC },
  });
  return prefix;
}

/**
 * GCC, with the old glibc to link against.
 * @param {Arch} arch
 */
function portableGcc(arch) {
  const { conda, triple } = ARCHES[arch];
  const prefix = install(`gxx-${arch}`, [`sysroot_${conda}=${GLIBC}`, `gxx_${conda}=15`]);
  return {
    compiler: path.join(prefix, 'bin', `${triple}-g++`),
    strip: path.join(prefix, 'bin', `${triple}-strip`),
    sysroot: path.join(prefix, triple, 'sysroot'),
  };
}

/** It brings Clang, and the headers of musl, macOS and Windows. */
const zig = () => path.join(install('zig', ['zig=0.15']), 'bin/zig');

const armNode = () =>
  path.join(install('node-20-arm64', ['--platform', ARCHES.arm64.conda, 'nodejs=20']), 'bin/node');

module.exports = { ARCHES, GLIBC, armNode, portableGcc, zig };
