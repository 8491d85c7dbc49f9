'use strict';
// Where the binary for this platform and this Node belongs. The build puts it there.
const path = require('node:path');

const root = path.join(__dirname, '../..');
const platform = `${process.platform}-${process.arch}`;
const binaryPath = path.join(root, 'prebuilds', platform, `abi-${process.versions.modules}.node`);

module.exports = { root, platform, binaryPath };
