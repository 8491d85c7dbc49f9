'use strict';
// What is known about the structures of V8, Node and test runners. A match improves the wording and
// the advice. In a hunt from inside a test, the runner's own records are left out of the verdict.
const { isProgram } = require('../text/whose-code.js');

/** @typedef {import('../types').HolderParts} HolderParts */
/** @typedef {{ holder: HolderParts, path: import('../types').Step[], itemClass: string, isChain: boolean }} Structure */

/** What V8 calls the frames of the functions that are running. */
const STACK_ROOTS = '(Stack roots)';
/** What keeps the variables of an async function or a generator while it waits. */
const GENERATOR = /^(Async)?Generator$/;
/** Where V8 keeps its caches and hidden classes for a global object. */
const NATIVE_CONTEXT = 'system / NativeContext';
const WEAK_TABLES = ['WeakMap', 'WeakSet'];
/** Node's timers by their delay, and by when they are due. */
const TIMER_LISTS = { byDelay: 'timerListMap', byTime: 'timerListQueue' };
/** Where Node's emitters, and those modelled on them, keep their listeners by event. */
const EVENTS = '_events';
/** The scripts in which Node registers listeners and timers. */
const REGISTRIES = /^node:(events|timers|internal\/(event_target|timers|streams\/readable))$/;
/** What Node's open handles hang from. */
const HANDLE_LISTS = /^(?:\((?:root|.* handles)\)|C\+\+ roots|Environment|CleanupQueue)$/;
/** Classes that are no handles. If such a list has one, native code has a strong reference to it. */
const PINNED_CLASS = /^(?:Object|Array|Promise|Buffer|\w*ArrayBuffer|\w+\d+\w*Array|\{.*)$/;
const STRONG_REFERENCES = /^\((?:Global|Traced) handles\)$/;
const WORKER = { file: 'node:internal/worker', name: 'Worker' };
/** Before Node 24, the list of every AsyncLocalStorage that has been used. */
const ASYNC_STORAGES = 'storageList';
/** What a timer, a promise or any other resource has its async context under. */
const ASYNC_CONTEXT = {
  edge: /^<symbol (kResourceStore|(kAsync)?context_?frame)>$/i,
  name: 'AsyncContextFrame',
};
/** The names by which Node's tables of CommonJS and ES modules are reached. */
const MODULE_CACHE = /^(?:(?:.*\.)?require\.cache|\$?(?:CJS)?Module\._cache|.*\.loadCache)$/;
/** Where express-session keeps sessions unless it is given a store. */
const SESSIONS = { owner: 'MemoryStore', field: 'sessions' };
/** The lists in which a mock records its calls. */
const MOCK_RECORDS = /^#?(calls|results|settledResults)$/;
/** A test runner keeps logs and assertions for its report. Its mocks are not among these. */
const RUNNER = {
  scripts:
    /^node:internal\/test_runner\/(?!mock)|[\\/]node_modules[\\/](?:@jest[\\/](?!fake)|jest-(?!mock)|expect[\\/]|@vitest[\\/](?!spy)|vitest[\\/](?!.*(?:spy|chunks[\\/]vi\.))|mocha[\\/])/,
  globals: /^__vitest|^<symbol .*jest/i,
};

/** @param {Structure} structure */
const isMock = ({ holder: { root, segments }, path }) =>
  MOCK_RECORDS.test(segments.at(-1)?.name ?? '') &&
  (segments.some(({ kind }) => kind === 'weakMapValue') ||
    [root, ...segments, ...path].some(({ name = '' }) => /mock|state/i.test(name)));

/** @param {{ path: import('./path-names.js').RecordedStep[] }} structure */
function isPinned({ path }) {
  const [list, item] = path.slice(-2);
  if (!item || !STRONG_REFERENCES.test(list.name)) return false;
  const isPlain = PINNED_CLASS.test(item.name) || (item.origin && isProgram(item.origin));
  return item.type === 'closure' || (item.type === 'object' && Boolean(isPlain));
}

/** @type {[import('../types').LeakKind, (structure: Structure) => boolean][]} The first match counts. */
const KINDS = [
  ['pinned', isPinned],
  ['timer', ({ holder }) => holder.container === 'Timeout'],
  [
    'timer',
    ({ holder, itemClass }) =>
      itemClass === 'Timeout' && Object.values(TIMER_LISTS).includes(holder.root.name),
  ],
  ['promise', ({ holder }) => holder.container === 'Promise'],
  ['listener', ({ itemClass }) => itemClass === 'Listener'],
  ['listener', ({ path }) => path.slice(-4).some((step) => step.edge === EVENTS)],
  ['mock', isMock],
  ['string', ({ holder }) => holder.container.endsWith('string)')],
  ['chain', ({ isChain }) => isChain],
  ['handle', ({ holder }) => holder.container === '(synthetic)'],
  ['handle', ({ path }) => path.at(-2)?.type === 'synthetic'],
  ['map', ({ holder }) => holder.container.endsWith('Map')],
  ['set', ({ holder }) => holder.container.endsWith('Set')],
  ['array', ({ holder }) => holder.container === 'Array'],
];

/**
 * @param {Structure} structure
 * @returns {import('../types').LeakKind}
 */
const kindOf = (structure) => KINDS.find(([, matches]) => matches(structure))?.[0] ?? 'object';

/**
 * The steps of the last stretch that a path repeats.
 * @param {import('../types').Step[]} path
 */
function repeatedSteps(path) {
  const end = path.findLastIndex(({ repeat }) => repeat) + 1;
  return path.slice(Math.max(0, end - (path[end - 1]?.repeat?.steps ?? 0)), end);
}

/** @param {import('../types').Step[]} path The fields and variables by which each link of its chain leads to the next. */
const linksOf = (path) =>
  repeatedSteps(path).flatMap(({ edge, edgeType, isKey }) =>
    !isKey && /^(property|context)$/.test(edgeType) ? edge : [],
  );

/**
 * The event whose listeners the holder has, or the delay of its timers, if it has just one.
 * @param {HolderParts} holder
 */
function eventOrDelayOf({ root, segments }) {
  const last = segments.at(-1);
  const owner = segments.at(-2) ?? root;
  const isKeyed = owner.name === EVENTS || owner.name === TIMER_LISTS.byDelay;
  return isKeyed && last?.kind !== 'symbol' ? last?.name : undefined;
}

/**
 * Whether a test runner holds the objects, and made them too.
 * @param {{ script: string, stack: import('../types').Frame[], path: import('../types').Step[] }} row
 */
function isRunnersRecord({ script, stack, path }) {
  const maker = stack.find(
    ({ file }) => file && (!file.startsWith('node:') || RUNNER.scripts.test(file)),
  );
  const isRunners = script
    ? RUNNER.scripts.test(script)
    : path.some((step) => RUNNER.globals.test(step.edge));
  return isRunners && (!maker || RUNNER.scripts.test(maker.file));
}

/** @param {{ holder: { root: { name: string } } }} row */
const isOnStack = ({ holder }) => holder.root.name === STACK_ROOTS;

/** @param {{ holder: { root: { name: string } } }} row */
const isWaitingFunction = ({ holder }) => GENERATOR.test(holder.root.name);

/** @param {{ isInternal: boolean, path: import('../types').Step[] }} row */
const isV8sOwn = ({ isInternal, path }) => isInternal || path.at(-1)?.name === NATIVE_CONTEXT;

/** @param {{ kept: { name: string }[] }} row Whether it has gained what V8 makes as it warms up. */
const isMostlyCompiled = ({ kept }) => /^\((compiled code|object shape)\)$/.test(kept[0]?.name);

/** @param {{ holder: HolderParts }} row */
const isModuleCache = ({ holder: { root, segments } }) =>
  MODULE_CACHE.test([root, ...segments].map(({ name }) => name).join('.'));

/** @param {Pick<Structure, 'path'>} structure */
const isSessionStore = ({ path }) =>
  path.some(({ edge }, at) => edge === SESSIONS.field && path[at - 1]?.name === SESSIONS.owner);

/** @param {{ holder: HolderParts }} row */
const isWeakTable = ({ holder }) => WEAK_TABLES.includes(holder.container);

/** @param {Structure} structure */
const keepsForOthers = (structure) => ['listener', 'timer'].includes(kindOf(structure));

/** @param {Structure} structure Whether it is of a kind that no code limits to a number of entries. */
const isNeverBounded = (structure) =>
  ['listener', 'timer', 'promise', 'handle', 'pinned', 'mock'].includes(kindOf(structure)) ||
  structure.holder.container === 'FinalizationRegistry';

/** @param {{ script: string }} row */
const isLoadersTable = ({ script }) => /^node:internal\/(modules\/|bootstrap\/realm)/.test(script);

/** @param {string} script */
const isRegistry = (script) => REGISTRIES.test(script);

/** @param {{ holder: HolderParts, script: string }} row */
const isAsyncStorageList = ({ holder, script }) =>
  holder.root.name === ASYNC_STORAGES && script.startsWith('node:');

/** @param {import('../types').Step} step */
const isAsyncContext = ({ edge, name }) =>
  ASYNC_CONTEXT.edge.test(edge) || name === ASYNC_CONTEXT.name;

/** @param {import('../types').Step} step */
const isVmContext = ({ name }) => name.startsWith(NATIVE_CONTEXT);

/**
 * The class of what a list of V8's handles holds, which says more than the name of the list.
 * @param {Pick<Structure, 'holder' | 'path'> & { kept?: { name: string }[] }} structure
 */
function handleClassOf({ holder, path, kept = [] }) {
  if (!HANDLE_LISTS.test(holder.root.name) || isPinned({ path })) return undefined;
  const last = path.slice(-1).filter(({ type }) => type === 'object' || type === 'native');
  return [...last, ...kept]
    .map(({ name }) => name.replace(/^Node \/ /, ''))
    .find((name) => /^(?!Object$|Function$|Array$)[A-Z]\w+$/.test(name));
}

/**
 * The function of Node's that the program called, if that made Node keep a timer, a handle or a Worker.
 * @param {{ holder: HolderParts, path: import('./path-names.js').RecordedStep[], stack?: import('../types').Frame[] }} row
 */
function nodeCallOf({ holder, path, stack = [] }) {
  const called = stack[stack.findIndex(({ file }) => file !== '' && !file.startsWith('node:')) - 1];
  if (!called?.file) return undefined;
  if (called.file === WORKER.file && called.functionName === WORKER.name) {
    const home = path.findLast((step) => step.edgeType === 'context')?.variable?.seenFrom.file;
    return !home || home.startsWith('node:') ? WORKER.name : undefined;
  }
  const isNodes =
    Object.values(TIMER_LISTS).includes(holder.root.name) ||
    kindOf({ holder, path, itemClass: '', isChain: false }) === 'handle' ||
    // A Buffer that Node has made for the program can be pinned by anyone.
    (isPinned({ path }) &&
      path.at(-1)?.origin?.file === called.file &&
      path.at(-1)?.type === 'closure');
  // Timers are made by global functions, and the rest by those of a module.
  const module = /^node:(?:internal\/)?(?!timers)(\w+)$/.exec(called.file)?.[1];
  const name = called.functionName.replace(/.*\./, '');
  return isNodes && name ? [module, name].filter(Boolean).join('.') : undefined;
}

/** @param {Structure & { script: string, stack: import('../types').Frame[] }} structure One of Node's. */
const keepsWhatItIsGiven = (structure) =>
  keepsForOthers(structure) || isAsyncStorageList(structure) || nodeCallOf(structure) !== undefined;

/**
 * Whether all that grows is the contents of one ArrayBuffer. A census may have no sample of it.
 * @param {{ holder: import('../types').HolderParts, kept?: import('../verdict/looks').Row['kept'] }} row
 */
const isOneBuffer = ({ kept = [], holder }) =>
  kept.length > 0
    ? kept[0].name === 'ArrayBuffer' && kept[0].count <= 0
    : /^(ArrayBuffer|(WebAssembly\.)?Memory)$/.test(holder.container);

module.exports = {
  isOneBuffer,
  handleClassOf,
  isAsyncContext,
  isAsyncStorageList,
  keepsWhatItIsGiven,
  nodeCallOf,
  isNeverBounded,
  TIMER_LISTS,
  keepsForOthers,
  isRegistry,
  isLoadersTable,
  isModuleCache,
  isMostlyCompiled,
  isOnStack,
  isPinned,
  isSessionStore,
  isV8sOwn,
  isVmContext,
  isWaitingFunction,
  isWeakTable,
  kindOf,
  linksOf,
  eventOrDelayOf,
  isRunnersRecord,
};
