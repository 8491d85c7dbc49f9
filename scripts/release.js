'use strict';
// Packs a tarball that installs without a compiler or any script. It publishes nothing.
//   node scripts/release.js [--as-built]     --as-built packs what prebuilds/ has, from any platform
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { binaryPath } = require('../lib/native/binary-path.js');
const { filesIn } = require('./gyp-inputs.js');
const { NODE_MAJORS, cache, findProgram, main, npm, root, run, withNode } = require('./run.js');

/** Official Node builds for Linux need these themselves. */
const ALLOWED_LIBRARY = /^(libc|libm|libdl|libpthread|libgcc_s|ld-linux[\w-]*)\.so|^libc\.musl/;

/**
 * Throws if the binary needs a library or a folder of this machine's. Returns its oldest glibc.
 * @param {string} file
 */
function checkPortable(file) {
  const text = execFileSync('readelf', ['--dynamic', '--version-info', file], { encoding: 'utf8' });
  const needed = [...text.matchAll(/\((?:NEEDED|RPATH|RUNPATH)\).*\[(.*)\]/g)].map(
    (match) => match[1],
  );
  const foreign = needed.filter((name) => !ALLOWED_LIBRARY.test(name));
  if (foreign.length > 0)
    throw new Error(
      `${file} needs ${foreign.join(', ')}. Install the static libstdc++, delete that file, and run this again.`,
    );
  return Math.max(...[...text.matchAll(/GLIBC_2\.(\d+)/g)].map((match) => Number(match[1])));
}

/** @param {string} staging */
function stage(staging) {
  /** @type {[{ files: { path: string }[] }]} */
  const [{ files }] = JSON.parse(npm(['pack', '--dry-run', '--json', '--ignore-scripts'], root));
  fs.rmSync(staging, { recursive: true, force: true });
  for (const file of files) fs.cpSync(path.join(root, file.path), path.join(staging, file.path));
  // Package managers take a binding.gyp or an install script to mean that they must build, and some
  // then refuse the package. `heapline build` is there for a platform without a binary.
  fs.renameSync(path.join(staging, 'binding.gyp'), path.join(staging, 'heapline.gyp'));
  const { scripts, devDependencies, ...manifest } = JSON.parse(
    fs.readFileSync(path.join(root, 'package.json'), 'utf8'),
  );
  const released = {
    ...manifest,
    files: manifest.files.map((/** @type {string} */ name) =>
      name.replace('binding.gyp', 'heapline.gyp'),
    ),
  };
  fs.writeFileSync(path.join(staging, 'package.json'), `${JSON.stringify(released, null, 2)}\n`);
}

main(() => {
  if (!process.argv.includes('--as-built'))
    for (const major of NODE_MAJORS) run(...withNode(major, ['node', 'scripts/build.js']));
  require('./third-party.js').includeFolder('json');
  const staging = path.join(cache, 'release');
  stage(staging);
  const ownFolder = path.join(staging, path.relative(root, path.dirname(binaryPath)));
  const own =
    process.platform === 'linux' ? filesIn(ownFolder).filter((file) => file.endsWith('.node')) : [];
  if (own.length > 0) {
    console.error(
      `The binaries for this platform need glibc 2.${Math.max(...own.map(checkPortable))} or later.`,
    );
    if (findProgram('strip')) run('strip', ['--strip-unneeded', ...own]);
  }
  const out = path.join(root, 'out');
  fs.mkdirSync(out, { recursive: true });
  const [{ filename }] = JSON.parse(npm(['pack', '--json', '--pack-destination', out], staging));
  console.log(path.join(out, filename));
});
