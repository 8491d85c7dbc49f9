'use strict';
// Builds the addon for the Node that runs this script, unless it is up to date. Each ABI has its own
// build folder and its own binary, so that one checkout serves several Node majors.
const { spawnSync } = require('node:child_process');
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { codedError, messageOf } = require('../lib/errors.js');
const { NO_BINARY, binaryPath, isInstalled } = require('../lib/native/binary-path.js');
const { filesIn } = require('./gyp-inputs.js');
const { cache, findProgram, main, npmFile, root, runQuietly } = require('./run.js');

/** A release has it under another name. See release.js. */
const gypFile = [path.join(root, 'binding.gyp'), path.join(root, 'heapline.gyp')].filter(
  fs.existsSync,
)[0];

/** The headers that came with this Node. Without them node-gyp downloads its own. */
function ownHeaders() {
  const prefix = path.join(fs.realpathSync(process.execPath), '../..');
  const header = path.join(prefix, 'include/node/node_version.h');
  const abi = new RegExp(`#define NODE_MODULE_VERSION ${process.versions.modules}\\b`);
  return fs.existsSync(header) && abi.test(fs.readFileSync(header, 'utf8')) ? prefix : undefined;
}

/**
 * With the C++ runtime linked in, a binary needs nothing that Node itself does not.
 * @param {NodeJS.ProcessEnv} env
 */
function runtimeFlags(env) {
  if (process.platform !== 'linux' || env.CXXFLAGS?.includes('-fsanitize')) return '';
  if (env.HEAPLINE_BUILD_PLATFORM?.endsWith('-musl')) return ''; // Zig links its own in.
  const { stdout } = spawnSync(`${env.CXX ?? 'c++'} -print-file-name=libstdc++.a`, {
    shell: true,
    encoding: 'utf8',
  });
  return path.isAbsolute(stdout)
    ? '-static-libstdc++ -Wl,--exclude-libs,ALL -Wl,--gc-sections'
    : '';
}

function fingerprint() {
  const hash = createHash('sha256').update(`${process.env.CXXFLAGS}`);
  const generators = ['gyp-inputs.js', 'platform-words.js'].map((name) =>
    path.join(__dirname, name),
  );
  for (const file of [gypFile, ...generators, ...filesIn(path.join(root, 'src')).sort()]) {
    hash.update(file === gypFile ? '' : path.relative(root, file)).update(fs.readFileSync(file));
  }
  return hash.digest('hex');
}

/**
 * @param {string} folder
 * @param {NodeJS.ProcessEnv} [settings] For another compiler or platform.
 */
function compile(folder, settings) {
  // node-gyp always builds in ./build, so each ABI gets a folder that looks like the project.
  fs.mkdirSync(folder, { recursive: true });
  fs.copyFileSync(gypFile, path.join(folder, 'binding.gyp'));
  for (const name of ['src', 'scripts']) {
    fs.rmSync(path.join(folder, name), { force: true });
    fs.symlinkSync(path.join(root, name), path.join(folder, name), 'junction');
  }
  /** @type {NodeJS.ProcessEnv} */
  const env = { ...process.env, ...settings };
  // node-gyp lets this variable overrule its own flags, and a user's .npmrc may name another Node.
  env.npm_config_nodedir =
    settings?.npm_config_nodedir ?? ownHeaders() ?? env.npm_config_nodedir ?? '';
  env.LDFLAGS = `${env.LDFLAGS ?? ''} ${runtimeFlags(env)}`;
  if (!env.CXX && findProgram('ccache')) env.CXX = 'ccache c++';
  const nodeGyp =
    process.env.npm_config_node_gyp ?? npmFile('node_modules/node-gyp/bin/node-gyp.js');
  // Node 26 for Windows was linked by Clang, and would pass on options that MSVC rejects.
  const withoutLto = ['--enable-lto=false', '--enable-thin-lto=false'];
  runQuietly(
    process.execPath,
    [nodeGyp, 'configure', 'build', ...withoutLto, '--jobs', String(os.availableParallelism())],
    { cwd: folder, env },
  );
  return path.join(folder, 'build/Release/heapline.node');
}

/** A binary that was packed on another system can be up to date and still not load. */
const loads = () =>
  spawnSync(process.execPath, ['-e', 'require(process.argv[1])', binaryPath]).status === 0;

function build() {
  const folder = path.join(cache, `addon-${process.versions.modules}`);
  const stamp = binaryPath.replace(/node$/, 'sources');
  const wanted = fingerprint();
  // A release's binaries have no stamp, and were built from the sources beside them.
  const isCurrent = fs.existsSync(stamp) ? fs.readFileSync(stamp, 'utf8') === wanted : isInstalled;
  if (isCurrent && fs.existsSync(binaryPath) && (!isInstalled || loads())) return;
  console.error(`Building heapline for Node ${process.versions.node}…`);
  try {
    const built = compile(folder);
    fs.mkdirSync(path.dirname(binaryPath), { recursive: true });
    // Overwriting a binary in place would crash the processes that have it loaded.
    fs.copyFileSync(built, `${binaryPath}.tmp`);
    fs.renameSync(`${binaryPath}.tmp`, binaryPath);
    // pnpm's files are hard links into its store.
    fs.rmSync(stamp, { force: true });
    fs.writeFileSync(stamp, wanted);
  } catch (error) {
    throw codedError(
      'BUILD_FAILED',
      `${NO_BINARY.problem} Building one failed. ${NO_BINARY.remedy}\n${messageOf(error)}`,
    );
  } finally {
    if (isInstalled) fs.rmSync(folder, { recursive: true, force: true });
  }
}

if (require.main === module) main(build);
module.exports = { build, compile };
