'use strict';
// What to do about a leak, in two sentences: what is happening, and the change.
const { PART_WORDS } = require('./parts.js');
const { bytes, count, duration } = require('./units.js');

/**
 * @typedef {import('../types').LeakKind | 'worker' | 'asyncStorage' | 'wasm' | 'finalizationRegistry'
 *   | 'promiseRace' | 'promiseRecursion' | 'prototypeChain' | 'cache' | 'callbacks' | 'dictionary'
 *   | 'moduleCache' | 'sessions' | 'leftSet'} Pattern
 */
/**
 * @typedef {object} Facts
 * @property {Pattern} pattern
 * @property {import('../verdict/bounds.js').Bound} [bound] One that is broken, or too far away.
 * @property {'seen' | 'inCode'} [drops] Entries were seen to go, or there is code that removes them.
 * @property {string} [library] The package whose code has the holder or fills it.
 * @property {string} [call] What the user's line calls in it, as in `subscribe()` or `new Pool()`.
 * @property {boolean} [isLibrarysAlone] None of the user's code leads to it.
 * @property {import('../types').Dragged} [dragged]
 * @property {boolean} [isFunction] The finding's lines are those of a function that is kept.
 */

/** @type {Record<Pattern, [what: string, change: string] | undefined>} */
const ADVICE = {
  listener: [
    'A listener is added each time and never removed.',
    'Remove it when the work ends, or add it once at start-up.',
  ],
  callbacks: [
    'A function is added each time and never removed.',
    'Unsubscribe or remove it when the work ends, or add it once at start-up.',
  ],
  timer: [
    'A timer is started each time and never cleared.',
    'Clear it when the work ends, since unref() does not free it.',
  ],
  promise: [
    'More and more callbacks wait for one promise that never settles, and it keeps them all.',
    'Give each wait a promise of its own, or use a listener that can be removed.',
  ],
  promiseRace: [
    'Each Promise.race() leaves a callback on a promise that never settles, even after the race is over.',
    'Give each race a promise of its own, or use an AbortSignal and remove the listener.',
  ],
  promiseRecursion: [
    'A function returns or awaits the promise of its own next call, so each round adds a promise to a chain that lasts until the last round ends.',
    'Write it as a loop, or start the next round without returning its promise.',
  ],
  mock: [
    'A mock records its calls, and keeps them all.',
    'Clear the mock inside the run, or use a plain function.',
  ],
  map: [
    'A Map gains entries and loses none.',
    'Delete each entry when its work ends, also after an error, or give the Map a size limit.',
  ],
  set: [
    'A Set gains members and loses none.',
    'Delete each member when its work ends, also after an error, or give the Set a size limit.',
  ],
  array: [
    'An array gains entries and loses none.',
    'Remove entries once they are used, or keep only the latest.',
  ],
  dictionary: [
    'An object gains keys and loses none.',
    'Delete each key when its work ends, or limit how many there are.',
  ],
  cache: [
    'This is a cache whose keys keep being new.',
    'Leave out of the key whatever differs each time, such as a time or an id, or give the cache a size limit.',
  ],
  moduleCache: [
    "Node keeps each module that was loaded, in require.cache and among its parent's children.",
    'Take it out of both, or let go of its large values, which for a test file is done in afterAll() or after().',
  ],
  sessions: [
    'Sessions are kept in memory, and one that nobody comes back to is never removed.',
    'Destroy the session at logout, and use a store that removes those which have expired.',
  ],
  string: ['Text is appended to a string without end.', 'Keep only its tail, or write it out.'],
  chain: [
    'Each new object is linked to the ones before it, so none of them can be freed.',
    'Unlink or unsubscribe each one when its work ends.',
  ],
  leftSet: [
    'A variable that is set for a while and then restored is left set, and each new object links to the one left in it.',
    'Make sure that it is restored in order, also after an error, and with no await in between.',
  ],
  prototypeChain: [
    'Each new object inherits from the one before it, so the newest keeps all the others.',
    'Do not make the next one inside the last.',
  ],
  handle: [
    'Node keeps each of these until it is closed.',
    'Close or destroy each one when the work ends, also after an error.',
  ],
  pinned: [
    'Native code has a strong reference to each of these, and never releases it.',
    'Look for a call that does in the addon that they are passed to.',
  ],
  worker: [
    'A new Worker thread is started each time, and none of them ends.',
    'Make the Worker, or the pool that has it, once and use it again, or terminate or destroy it when the work ends.',
  ],
  asyncStorage: [
    'A new AsyncLocalStorage is made each time, and Node keeps every one that has been used.',
    'Make it once, or call its disable() when it is no longer needed.',
  ],
  wasm: [
    'This is the memory of a WebAssembly module, which the garbage collector does not manage.',
    'Call free(), delete() or dispose() on each object that the module makes when you are done with it, or make the object once and use it again.',
  ],
  finalizationRegistry: [
    'A FinalizationRegistry keeps the second argument of register() until the first is collected, and here the second keeps the first.',
    'Register a WeakRef to that value, or an id, in its place.',
  ],
  native: [PART_WORDS.native.advice, ''],
  code: [PART_WORDS.code.advice, ''],
  object: undefined,
};

/** The patterns whose change is the caller's to make, even if the objects are a library's. */
const CALLERS_CHANGE = new Set([
  'worker',
  'wasm',
  'mock',
  'prototypeChain',
  'leftSet',
  'moduleCache',
  'sessions',
]);
/** Those in which the library's code is at fault, whatever its caller does. */
const LIBRARYS_CHANGE = new Set(['finalizationRegistry', 'promiseRecursion', 'promiseRace']);
/** @type {Partial<Record<Pattern, string>>} What its caller can do about a library's leak. */
const CALLERS_REMEDY = {
  asyncStorage: 'make that call once',
  cache: 'pass it no key or option that differs each time',
  pinned: 'release them by its own means, or do without that call',
};
/** @type {Partial<Record<Pattern, string>>} */
const UNDOING = {
  listener: 'Remove the listener',
  callbacks: 'Unsubscribe',
  timer: 'Clear the timer',
  chain: 'Put the original back',
  handle: 'Close it',
};

/**
 * @param {Facts & { library: string }} facts
 * @param {string} change What the code that has the holder would have to do.
 */
function libraryRemedy({ pattern, library, call, isLibrarysAlone }, change) {
  const upgrade = `try the latest ${library}, and send its maintainers this report if that leaks too.`;
  if (LIBRARYS_CHANGE.has(pattern))
    return `The fix is in ${library}: ${change[0].toLowerCase()}${change.slice(1)}`;
  if (isLibrarysAlone) return `None of your code is on the way to it, so ${upgrade}`;
  if (!call) return `${library} adds them, so ${upgrade}`;
  const remedy = CALLERS_REMEDY[pattern] ?? 'reuse or end what that call makes';
  return `${library} adds them for each ${call} in your code: ${remedy} if you can, and otherwise try its latest version.`;
}

/**
 * Advice for a leak that keeps whole copies of modules alive. The holder is Node's or the test
 * runner's and is not at fault: the code that added to it is.
 * @param {Facts} facts
 */
function adviceOnModules({ pattern, library }) {
  const undo = UNDOING[pattern] ?? 'Remove it';
  const remedy = library
    ? `${library} does that, so call its clean-up if it has one, or try its latest version.`
    : `${undo} when the work ends, which for a test file is in afterAll() or after().`;
  return `Each time its modules are loaded, as for each test file, this code leaves something here that keeps them all. ${remedy}`;
}

/** @param {import('../verdict/bounds.js').Bound} bound */
function adviceOnBound(bound) {
  const what =
    'limit' in bound ? `a limit of ${count(bound.limit)}` : `a lifetime of ${duration(bound.ms)}`;
  if (bound.state === 'broken')
    return `Its code has ${what}, but it grew on beyond that. Check that eviction runs, and that it removes the very key that was stored.`;
  if ('limit' in bound)
    return `Its code has ${what}, but that comes to about ${bytes(bound.ceilingBytes)}, which the heap cannot hold. Lower it.`;
  const pace = bound.perSecond ? `${count(bound.perSecond)} requests a second` : 'this pace';
  return `Its code has ${what}, which at ${pace} comes to about ${bytes(bound.ceilingBytes)}. Shorten it, or limit the number of entries.`;
}

/** What is said of a container that does lose entries, in place of the claim that it loses none. */
const DROPS = {
  seen: 'Most entries are removed, but some stay for good.',
  inCode: 'Its code removes entries, but these were not removed.',
};
const CONTAINERS = new Set(['map', 'set', 'array', 'dictionary', 'cache']);

/**
 * @param {Facts} facts
 * @returns {string} Empty if nothing is known that fits.
 */
function adviceText(facts) {
  const { pattern, library, dragged, bound } = facts;
  if (dragged?.through === 'modules' && facts.isFunction) return adviceOnModules(facts);
  // In a library's list of callbacks, any bound was read from another subscriber's code.
  if (bound && !(library && /^(listener|callbacks)$/.test(pattern))) return adviceOnBound(bound);
  const [usual = '', change = ''] = ADVICE[pattern] ?? [];
  const what = facts.drops && CONTAINERS.has(pattern) ? DROPS[facts.drops] : usual;
  const isCallers = !library || (CALLERS_CHANGE.has(pattern) && !facts.isLibrarysAlone);
  const remedy = isCallers ? change : libraryRemedy({ ...facts, library }, change);
  return [what, remedy].filter(Boolean).join(' ');
}

module.exports = { adviceText };
