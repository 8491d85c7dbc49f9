'use strict';
// Builds a Linux binary for the Node major that runs this script, which loads wherever official Node does.
//   node scripts/build-portable.js PLATFORM FOLDER     puts it into FOLDER/prebuilds
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { compile } = require('./build.js');
const { cache, findProgram, main } = require('./run.js');
const { GLIBC, compilerFor, describe } = require('./toolchains.js');

/** Official Node builds for Linux need these themselves. */
const ALLOWED_LIBRARY = /^(libc|libm|libdl|libpthread|libgcc_s|ld-linux[\w-]*)\.so/;
/** The systems with that glibc have GCC 8's library. */
const NEWEST = { GLIBC, GCC: '7.0.0' };
/** src/malloc/call_stack.cpp has the reason for wrapping that function. */
const LLVM_UNWINDER = {
  compiling: '-DHEAPLINE_LLVM_UNWINDER -Ddl_iterate_phdr=__real_dl_iterate_phdr',
  linking: '-Wl,-wrap,dl_iterate_phdr',
};

/**
 * Throws if the binary needs anything that an old system lacks, or a folder of this machine's.
 * @param {string} file
 */
function checkPortable(file) {
  const text = execFileSync(
    'readelf',
    ['--wide', '--dynamic', '--version-info', '--dyn-syms', file],
    { encoding: 'utf8' },
  );
  const libraries = [...text.matchAll(/\((?:NEEDED|RPATH|RUNPATH)\).*\[(.*)\]/g)]
    .map((match) => match[1])
    .filter((name) => !ALLOWED_LIBRARY.test(name));
  const versions = Object.entries(NEWEST).flatMap(([name, newest]) =>
    [...text.matchAll(new RegExp(`Name: ${name}_([\\d.]+)`, 'g'))]
      .filter((match) => match[1].localeCompare(newest, 'en', { numeric: true }) > 0)
      .map((match) => `${name} ${match[1]}`),
  );
  // Node has GCC's C++ library, and so no symbol with a type of Clang's.
  const symbols = text.match(/(?<=UND )\S*St3__1\S*/g) ?? [];
  const needs = [...libraries, ...versions, ...symbols];
  if (needs.length > 0) throw new Error(`${file} needs ${needs.join(', ')}.`);
}

/**
 * conda-forge's GCC adds its own folder of libraries to each binary's search path.
 * @param {string} compiler
 * @param {string} folder
 */
function specsWithoutSearchPath(compiler, folder) {
  const library = execFileSync(compiler, ['-print-libgcc-file-name'], { encoding: 'utf8' }).trim();
  const own = path.join(path.dirname(library), 'specs');
  if (!fs.existsSync(own)) return '';
  const file = path.join(folder, 'specs');
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(file, fs.readFileSync(own, 'utf8').replace(/-rpath \S+?(?=[\s}])/g, ''));
  return `-specs=${file}`;
}

/**
 * A Node in /usr has this machine's C library beside its headers, which must not be seen.
 * @param {string} folder
 */
function nodeHeadersAlone(folder) {
  const prefix = path.join(fs.realpathSync(process.execPath), '../..');
  if (!fs.existsSync(path.join(prefix, 'include/stdio.h'))) return prefix;
  const alone = path.join(folder, 'node');
  fs.rmSync(alone, { recursive: true, force: true });
  fs.mkdirSync(path.join(alone, 'include'), { recursive: true });
  fs.symlinkSync(path.join(prefix, 'include/node'), path.join(alone, 'include/node'));
  return alone;
}

/**
 * @param {string} platform
 * @param {string} destination
 */
function buildPortable(platform, destination) {
  const { arch, isMusl } = describe(platform);
  const compiler = compilerFor(platform);
  const { modules: abi, node } = process.versions;
  console.error(`Building heapline for Node ${node} on ${platform}…`);
  const folder = path.join(cache, `portable-${platform}-${abi}`);
  // With musl, the binary's own `new` and unwinder must not give way to those of Node's libraries.
  const linking = isMusl
    ? `-Wl,-Bsymbolic ${LLVM_UNWINDER.linking}`
    : `${specsWithoutSearchPath(compiler, folder)} -Wl,--no-as-needed -ldl`;
  const built = compile(folder, {
    CXX: findProgram('ccache') ? `ccache ${compiler}` : compiler,
    CXXFLAGS: isMusl ? `-g0 ${LLVM_UNWINDER.compiling}` : '-g0',
    LDFLAGS: `-s ${linking}`,
    HEAPLINE_BUILD_PLATFORM: platform,
    npm_config_arch: arch,
    npm_config_nodedir: nodeHeadersAlone(folder),
  });
  const file = path.join(destination, 'prebuilds', platform, `abi-${abi}.node`);
  fs.cpSync(built, file);
  checkPortable(file);
  return file;
}

if (require.main === module) main(() => buildPortable(process.argv[2], process.argv[3]));
module.exports = { buildPortable };
