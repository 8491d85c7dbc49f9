'use strict';
// Where the binary for this platform and this Node belongs. The build puts it there.
const fs = require('node:fs');
const path = require('node:path');

const root = path.join(typeof __dirname === 'string' ? __dirname : '', '../..');
/** In a bundle, `__dirname` is the bundle's folder, or is not there at all. */
const isBundled =
  !path.isAbsolute(root) || !fs.existsSync(path.join(root, 'lib/native/binary-path.js'));
const isInstalled = root.split(path.sep).includes('node_modules');

function hasMusl() {
  try {
    return fs.readFileSync('/proc/self/maps', 'latin1').includes('ld-musl');
  } catch {
    return false;
  }
}

/** Pointer compression changes the layout of V8's objects, and not the number of the ABI. */
const compressesPointers = Boolean(
  Reflect.get(process.config.variables, 'v8_enable_pointer_compression'),
);

/** @param {{ isMusl: boolean, compressesPointers: boolean }} build */
const platformOf = (build) =>
  `${process.platform}-${process.arch}${build.isMusl ? '-musl' : ''}${build.compressesPointers ? '-pointer-compression' : ''}`;
const platform = platformOf({ isMusl: hasMusl(), compressesPointers });

/** @type {(platform: string, abi: string) => string} */
const prebuiltPath = (platform, abi) => path.join(root, 'prebuilds', platform, `abi-${abi}.node`);
const binaryPath = prebuiltPath(platform, process.versions.modules);
/** Where node-gyp leaves it, when it is run by hand. */
const compiledPath = path.join(root, 'build/Release/heapline.node');

/**
 * Where the binary for another process's Node can be.
 * @param {{ abi: string, isMusl: boolean, compressesPointers: boolean }} build
 */
function binariesFor(build) {
  const prebuilt = prebuiltPath(platformOf(build), build.abi);
  return prebuilt === binaryPath ? [prebuilt, compiledPath] : [prebuilt];
}

/** How every message about a binary that is missing starts and ends. */
const NO_BINARY = {
  problem: `heapline has no binary for Node ${process.versions.node} (ABI ${process.versions.modules}) on ${platform}.`,
  remedy: `With this Node, a C++20 compiler, make and Python on the PATH, run ${isInstalled ? '`npx heapline build`' : `\`npm run build\` in ${root}`}.`,
};

module.exports = {
  root,
  platform,
  compressesPointers,
  isBundled,
  isInstalled,
  binaryPath,
  binariesFor,
  compiledPath,
  NO_BINARY,
};
