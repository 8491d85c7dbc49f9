'use strict';
// Compiles and links the addon for the systems that cannot be run here.
//   node scripts/check-cross.js [--quick] [musl] [macos] [windows]     default: all
// With --quick nothing is linked, and only macOS gets the files that are the same on every system.
const { execFile } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { promisify } = require('node:util');
const { includeFolders, sourcesFor } = require('./gyp-inputs.js');
const { cache, main, root, runQuietly } = require('./run.js');
const { zig } = require('./toolchains.js');

/** Node supplies the symbols that are left, when it loads the addon. For Windows that takes node.lib. */
const TARGETS = {
  musl: { platform: 'linux-x64-musl', triple: 'x86_64-linux-musl', link: ['-shared'] },
  macos: {
    platform: 'darwin-arm64',
    triple: 'aarch64-macos.11.0',
    link: ['-shared', '-undefined', 'dynamic_lookup'],
  },
  windows: { platform: 'win32-x64', triple: 'x86_64-windows-gnu', link: undefined },
};
const FLAGS = [
  '-std=gnu++20',
  '-O0',
  '-g0',
  '-fno-sanitize=undefined',
  '-fno-rtti',
  '-DNAPI_VERSION=8',
  '-DNAPI_CPP_EXCEPTIONS',
  '-DNOMINMAX',
  '-DBUILDING_NODE_EXTENSION',
  '-DNODE_GYP_MODULE_NAME=heapline',
  '-Isrc',
];
const DIFFERS_BY_SYSTEM = /^#if|^#include <(sys\/|unistd|dlfcn|pthread|uv\.h)/m;

/**
 * @param {keyof typeof TARGETS} name
 * @param {boolean} isQuick
 */
async function check(name, isQuick) {
  const { platform, triple, link } = TARGETS[name];
  const folder = path.join(cache, `cross-${name}`);
  fs.rmSync(folder, { recursive: true, force: true });
  fs.mkdirSync(folder, { recursive: true });
  const nodeHeaders = path.join(fs.realpathSync(process.execPath), '../../include/node');
  const headers = [...includeFolders(), nodeHeaders].flatMap((one) => ['-isystem', one]);
  const compiler = ['c++', '-target', triple];
  const queue = sourcesFor(platform).filter(
    (file) => !isQuick || name === 'macos' || DIFFERS_BY_SYSTEM.test(fs.readFileSync(file, 'utf8')),
  );
  /** @type {string[]} */
  const objects = [];
  /** @type {string[]} */
  const complaints = [];
  const drain = async () => {
    for (let file; (file = queue.pop());) {
      const object = path.join(folder, `${objects.length}.o`);
      objects.push(object);
      const args = [...compiler, ...FLAGS, ...headers, '-fPIC', '-c', file, '-o', object];
      await promisify(execFile)(zig(), args, { cwd: root, maxBuffer: 2 ** 26 }).catch((error) =>
        complaints.push(error.stderr || error.message),
      );
    }
  };
  await Promise.all(Array.from({ length: os.availableParallelism() }, drain));
  if (complaints.length > 0)
    throw new Error(`${complaints.join('\n')}\nThe addon does not compile for ${name}.`);
  const isLinked = link && !isQuick;
  if (isLinked)
    runQuietly(zig(), [...compiler, ...link, ...objects, '-o', path.join(folder, 'heapline.node')]);
  console.log(`${name}: ${objects.length} files compile${isLinked ? ', and link' : ''}`);
}

main(async () => {
  const args = process.argv.slice(2);
  const names = args.filter((arg) => arg !== '--quick');
  for (const name of names.length > 0 ? names : Object.keys(TARGETS)) {
    if (!Object.hasOwn(TARGETS, name))
      throw new Error(`Expected one of ${Object.keys(TARGETS).join(', ')}, but got ${name}.`);
    await check(/** @type {keyof typeof TARGETS} */ (name), args.includes('--quick'));
  }
});
