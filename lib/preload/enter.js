'use strict';
// What a preloaded file does first, so that the program runs as it would have without it.
//
// It takes itself out of NODE_OPTIONS, where a program would find it: Next 15, for one, breaks on a
// second `--require`. It puts itself back for each process and Worker as that is started, whatever
// environment the program gives them.
const childProcess = require('node:child_process');
const { syncBuiltinESMExports } = require('node:module');
const threads = require('node:worker_threads');
const { preloading, withPreload, withoutPreload } = require('./option.js');

/** @typedef {import('./option.js').Preload} Preload */

const PREFIX = 'NODE_OPTIONS=';

/** @param {string | undefined} value */
function setNodeOptions(value) {
  if (value === undefined) delete process.env.NODE_OPTIONS;
  else process.env.NODE_OPTIONS = value;
}

/**
 * Calls a function that starts something, with the preload in the environment that it passes on.
 * @param {Preload} preload
 * @param {any[]} args One after the first may be options with an `env`.
 * @param {(args: any[]) => any} start
 */
function startWith(preload, args, start) {
  const at = args.findIndex(
    (one, position) => position > 0 && one?.env && typeof one.env === 'object',
  );
  const command = args.flatMap((one) => one?.execArgv ?? one);
  if (at > 0) {
    // Node takes an environment's inherited properties too.
    const env = Object.create(
      args[at].env,
      Object.getOwnPropertyDescriptors(preloading(preload, command, args[at].env)),
    );
    return start(args.map((one, position) => (position === at ? { ...one, env } : one)));
  }
  const own = process.env.NODE_OPTIONS;
  setNodeOptions(withPreload(preload, own, command));
  try {
    return start(args);
  } finally {
    setNodeOptions(own);
  }
}

/** @param {Preload} preload */
function passOn(preload) {
  /** @type {(owner: any, name: string, traps: ProxyHandler<any>) => void} */
  const wrap = (owner, name, traps) => (owner[name] = new Proxy(owner[name], traps));
  // Every asynchronous way to start a process ends here.
  wrap(childProcess.ChildProcess.prototype, 'spawn', {
    apply(spawn, child, [options]) {
      /** @type {string[]} */
      const pairs = options?.envPairs ?? [];
      const own = pairs.find((pair) => pair.startsWith(PREFIX));
      const value = withPreload(preload, own?.slice(PREFIX.length), options?.args ?? []);
      if (options?.envPairs && value !== undefined)
        options.envPairs = [...pairs.filter((pair) => pair !== own), PREFIX + value];
      return Reflect.apply(spawn, child, [options]);
    },
  });
  for (const name of ['spawnSync', 'execSync', 'execFileSync'])
    wrap(childProcess, name, {
      apply: (run, self, args) =>
        startWith(preload, args, (given) => Reflect.apply(run, self, given)),
    });
  wrap(threads, 'Worker', {
    construct: (Worker, args, as) =>
      startWith(preload, args, (given) => Reflect.construct(Worker, given, as)),
  });
  threads.Worker.prototype.constructor = threads.Worker;
  if ('execve' in process)
    wrap(process, 'execve', {
      apply: (execve, self, [file, args = [], env]) =>
        Reflect.apply(execve, self, [file, args, preloading(preload, args, env)]),
    });
  syncBuiltinESMExports();
}

/**
 * @param {string} file The one that was preloaded.
 * @returns {any} Its settings. Undefined if it was loaded in any other way.
 */
function enter(file) {
  const found = withoutPreload(file, process.env.NODE_OPTIONS ?? '');
  const settings = found?.settings ?? threads.getEnvironmentData(file);
  if (!settings) return undefined;
  const preload = { file, settings };
  if (found) setNodeOptions(found.nodeOptions);
  const mayHaveEnvFile = process.execArgv.some((flag) => flag.startsWith('--env-file'));
  if (found && found.nodeOptions === undefined && threads.isMainThread && mayHaveEnvFile)
    require('./env-file.js').restartWithEnvFile(preload);
  threads.setEnvironmentData(file, settings);
  passOn(preload);
  return settings;
}

module.exports = { enter };
