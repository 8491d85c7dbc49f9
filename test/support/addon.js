'use strict';
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { root } = require('./process.js');

// The path of test/fixtures/troublemaker.cpp, built for the running Node. Linux only.
function troublemaker() {
  const source = path.join(root, 'test/fixtures/troublemaker.cpp');
  const binary = path.join(root, `.cache/troublemaker-${process.versions.modules}.node`);
  if (fs.statSync(binary, { throwIfNoEntry: false })?.mtimeMs > fs.statSync(source).mtimeMs)
    return binary;
  const headers = path.join(fs.realpathSync(process.execPath), '../../include/node');
  const partial = `${binary}.${process.pid}`;
  const flags = ['-std=c++20', '-shared', '-fPIC', '-fno-rtti', `-I${headers}`, `-I${root}/src`];
  execFileSync('c++', [...flags, source, '-o', partial]);
  fs.renameSync(partial, binary);
  return binary;
}

module.exports = { troublemaker };
