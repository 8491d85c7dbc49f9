'use strict';
// The C++ in test/fixtures, built for the running Node. Linux only.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { root } = require('./process.js');

const ADDON = ['-shared', '-fPIC'];

function build(name, suffix, extraFlags) {
  const source = path.join(root, `test/fixtures/${name}.cpp`);
  const binary = path.join(root, `.cache/${name}${suffix}`);
  if (fs.statSync(binary, { throwIfNoEntry: false })?.mtimeMs > fs.statSync(source).mtimeMs)
    return binary;
  const headers = path.join(fs.realpathSync(process.execPath), '../../include/node');
  const partial = `${binary}.${process.pid}`;
  const flags = ['-std=c++20', '-fno-rtti', `-I${headers}`, `-I${root}/src`];
  execFileSync(process.env.CXX ?? 'c++', [...flags, ...extraFlags, source, '-o', partial]);
  fs.renameSync(partial, binary);
  return binary;
}

const troublemaker = () => build('troublemaker', `-${process.versions.modules}.node`, ADDON);

// Node-API's, so one binary serves every major. The hardened one has its imports sealed, and no
// frame pointers or symbols.
const VARIANTS = {
  plain: ['-O1'],
  hardened: ['-O2', '-s', '-fvisibility=hidden', '-fno-plt', '-Wl,-z,now,-z,relro'],
};
const leakyAddon = (variant = 'plain') =>
  build('native-leaks', `-${variant}.node`, [...ADDON, ...VARIANTS[variant]]);

// A program that runs its arguments under a system-call filter.
const filterLauncher = () => build('filtered', '', []);

module.exports = { filterLauncher, leakyAddon, troublemaker };
