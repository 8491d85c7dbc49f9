'use strict';
// Programs from conda-forge that the builds for other systems need. Each is installed once.
const fs = require('node:fs');
const path = require('node:path');
const { findProgram, run, userCache } = require('./run.js');

/** The oldest that official Node runs on. */
const GLIBC = '2.28';
const ARCHES = {
  x64: { conda: 'linux-64', processor: 'x86_64' },
  arm64: { conda: 'linux-aarch64', processor: 'aarch64' },
};

/** Those that a release has binaries for, as the folders in prebuilds/ are named. */
const PLATFORMS = ['linux-x64', 'linux-arm64', 'linux-x64-musl', 'linux-arm64-musl'];

/** @param {string} platform */
function describe(platform) {
  if (!PLATFORMS.includes(platform))
    throw new Error(`Expected one of ${PLATFORMS.join(', ')}, but got ${platform}.`);
  const arch = platform.includes('arm64') ? 'arm64' : 'x64';
  return { arch, isMusl: platform.endsWith('-musl'), ...ARCHES[arch] };
}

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
 * @param {string} platform
 */
function portableGcc(platform) {
  const { arch, conda, processor } = describe(platform);
  const triple = `${processor}-conda-linux-gnu`;
  const prefix = install(`gxx-${arch}`, [`sysroot_${conda}=${GLIBC}`, `gxx_${conda}=15`]);
  return {
    compiler: path.join(prefix, 'bin', `${triple}-g++`),
    sysroot: path.join(prefix, triple, 'sysroot'),
  };
}

/** It brings Clang, and the headers of musl, macOS and Windows. */
const zig = () => path.join(install('zig', ['zig=0.15']), 'bin/zig');

/** @param {string} platform */
function compilerFor(platform) {
  const { isMusl, processor } = describe(platform);
  if (!isMusl) return portableGcc(platform).compiler;
  // As one program, by a name that ccache knows.
  const file = path.join(zig(), `../${processor}-linux-musl-clang++`);
  const script = `#!/bin/sh\nexec "${zig()}" c++ -target ${processor}-linux-musl "$@"\n`;
  if (!fs.existsSync(file)) fs.writeFileSync(file, script, { mode: 0o755 });
  return file;
}

module.exports = { GLIBC, PLATFORMS, compilerFor, describe, portableGcc, zig };
