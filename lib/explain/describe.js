'use strict';
// Turns a cause into a leak as the report has it.
const { sharerRows } = require('../results/held-row.js');
const { attempt } = require('../source/attempt.js');
const { readMakingOfReceiver } = require('../source/call-site.js');
const { findDeclaredAt } = require('../source/declarations.js');
const { findDragged } = require('../source/dragged.js');
const { isProgram, isUsersFrame, packageOf } = require('../source/packages.js');
const { SiteFinder } = require('../source/site.js');
const { adviceText } = require('../text/advice-text.js');
const { holderFields, spellHolder } = require('../text/holder-text.js');
const {
  keepsForOthers,
  keepsWhatItIsGiven,
  kindOf,
  nodeCallOf,
} = require('../source/structures.js');
const { amountsOf } = require('./amounts.js');
const { originalHolder } = require('./original-holder.js');
const { patternOf } = require('./patterns.js');
const { joinSymptoms } = require('./symptoms.js');

/** @typedef {import('../types').Leak} Leak */
/** @typedef {import('../verdict/causes.js').Cause & { traced?: Pick<import('../verdict/looks').Row, 'stack' | 'specimen'> }} Cause */
/** @typedef {import('../source/sources.js').Sources} Sources */
/** @typedef {ReturnType<typeof readCause>} Reading */
/** @typedef {import('./tracing/callers.js').Callers} Callers */

/** An entry that is no object of its own takes a slot of this size. */
const SLOT_BYTES = 8;

/**
 * @param {import('./tracing/call-sites.js').Subject & import('../source/holder-names.js').Named} subject
 * @param {Sources} sources
 * @returns {Pick<Leak, 'declaredAt' | 'dragsAlong'> & { pattern: import('../text/advice-text.js').Pattern }}
 */
function explanationsOf(subject, sources) {
  const { clues } = subject;
  return attempt(
    () => {
      const declared = findDeclaredAt(sources, clues, subject);
      const dragsAlong = findDragged(sources, clues.heavyLinks);
      // What keeps a test file's modules is Node's, and a library's variable only leads to it.
      const isRelevant = dragsAlong?.through !== 'modules' || (declared && isUsersFrame(declared));
      const declaredAt = isRelevant ? declared : undefined;
      const pattern = patternOf(subject, sources);
      return { pattern, ...(declaredAt && { declaredAt }), ...(dragsAlong && { dragsAlong }) };
    },
    () => ({ pattern: clues.kind }),
  );
}

/**
 * What the scripts and the recorded stack say about a cause.
 * @param {Cause} cause
 * @param {Sources} sources
 * @param {import('../types').Frame[]} tracedFrames
 */
function readCause(cause, sources, tracedFrames) {
  const { row, others, span, rate, traced: own = row } = cause;
  const traced =
    [own, ...others.map((other) => other.row)].find(({ stack }) => stack.length > 0) ?? own;
  const clues = { ...row, kind: kindOf(row), stack: traced.stack, specimen: traced.specimen };
  const named = originalHolder(sources, clues);
  const holderNames = [named.holder.root, ...named.holder.segments].flatMap(
    ({ name }) => name ?? [],
  );
  const { lines, code, caller } = new SiteFinder(sources, tracedFrames).find({
    ...clues,
    holderNames,
  });
  const items = Math.max(0, ...row.kept.map(({ count }) => count));
  const itemRate = row.itemClass && items > 0 ? items / span : rate / SLOT_BYTES;
  const subject = { clues, code, itemRate, ...named };
  const { pattern, ...explanations } = explanationsOf(subject, sources);
  return {
    ...subject,
    cause,
    pattern,
    lines: { ...lines, ...explanations },
    caller: (pattern === 'wasm' && readMakingOfReceiver(sources, clues)) || caller,
  };
}

/** @param {Omit<import('../types').Frame, 'functionName'> | undefined} place */
const packageAt = (place) => place && packageOf(place.module ?? place.file);

/**
 * The package whose code has the container. The path to it says nothing: it may pass through the
 * user's own signal or key. Where the container is Node's, or no script is known to have it, the code
 * that fills it decides. A function that keeps a copy of all the loaded modules counts as the package
 * that made the function.
 * @param {Reading} reading
 * @param {Callers | undefined} callers
 */
function ownerOf({ clues, script, lines }, callers) {
  if (lines.dragsAlong?.through === 'modules' && clues.specimen?.type === 'closure' && lines.site)
    return packageAt(lines.site);
  if (callers?.giver && isUsersFrame(callers.giver) && keepsForOthers(clues)) return undefined;
  const filler = callers?.giver ?? lines.store ?? lines.stack.find(isProgram);
  const isNodes = script.startsWith('node:');
  if (clues.kind === 'pinned') return nodeCallOf(clues) ? packageOf('node:') : undefined;
  if (isNodes) {
    const isUsersDoing = filler && !packageAt(filler) && keepsWhatItIsGiven(clues);
    return isUsersDoing ? undefined : (packageAt(filler) ?? packageOf(script));
  }
  const isFieldOfUsers =
    !keepsWhatItIsGiven(clues) && clues.holder.segments.every(({ kind }) => kind === 'property');
  return packageOf(script) ?? packageAt(isFieldOfUsers ? lines.declaredAt : filler);
}

/**
 * @param {import('../source/call-site.js').CallSite} read From the code.
 * @param {Callers | undefined} seen In the running program.
 */
function betterCaller(read, seen) {
  if (!seen || (read.isGivenObject && !seen.callSite?.exact)) return read;
  return seen.callSite || seen.isLibrarysAlone ? seen : read;
}

/**
 * @param {Reading} reading
 * @param {Callers | undefined} callers What the running program showed, if it was asked.
 * @param {Sources} sources
 * @returns {import('./symptoms.js').Described}
 */
function describeLeak(reading, callers, sources) {
  const { cause, clues, holder, path, pattern } = reading;
  const { row, others, trend, rate: bytesPerRun } = cause;
  const { store: readStore, ...lines } = reading.lines;
  const { call, callSite } = betterCaller(reading.caller, callers);
  const isLibrarysAlone = Boolean(callers?.isLibrarysAlone && !callSite);
  const store = callers?.isWatched ? callers.store && { ...callers.store, exact: true } : readStore;
  const owner = ownerOf(reading, callers);
  const isUsersStore = callSite && callSite.file === store?.file && callSite.line === store.line;
  const library =
    owner && !isUsersStore && (owner.name !== 'node' || !callSite || pattern === 'pinned')
      ? owner.name
      : undefined;
  // The path to one holder can differ from window to window.
  const alsoHeldByParts = [...new Map(others.map(({ row }) => [row.holderId, row])).values()].map(
    (other) => originalHolder(sources, other).holder,
  );
  const leak = {
    bytesPerRun,
    ...amountsOf(cause, sources),
    nativeBytesPerRun: 0,
    ...holderFields(holder),
    alsoHeldBy: alsoHeldByParts.map(spellHolder),
    alsoHeldByParts,
    ...(row.sharedWith?.length && {
      freesBytes: Number(row.freesBytes),
      sharedWith: sharerRows(sources, row.sharedWith),
    }),
    kind: clues.kind,
    path,
    curve: trend.curve.map(({ at, bytes }) => ({ runs: at, bytes })),
    ...lines,
    ...(store && { store }),
    ...(callSite && { callSite }),
    ...(owner && { package: owner }),
    advice: adviceText({
      pattern: callers?.isLeftSet && pattern === 'chain' ? 'leftSet' : pattern,
      bound: cause.bound,
      drops: trend.turnsOver ? 'seen' : cause.claims.at(-1)?.mayDrop ? 'inCode' : undefined,
      library,
      call,
      isLibrarysAlone,
      dragged: lines.dragsAlong,
      isFunction: clues.specimen?.type === 'closure',
    }),
  };
  return { leak, pattern, row, isCallSiteSeen: Boolean(callSite?.exact || callers?.callSite) };
}

/**
 * @param {Cause[]} causes
 * @param {object} means
 * @param {Sources} means.sources
 * @param {import('../types').Frame[]} means.tracedFrames The functions that were seen to allocate in frames of their own.
 * @param {(subjects: Reading[]) => Promise<(Callers | undefined)[]>} [means.trace] Asks the running program.
 */
async function describeLeaks(causes, { sources, tracedFrames, trace }) {
  const readings = causes.map((cause) => readCause(cause, sources, tracedFrames));
  // Nothing is added to a WebAssembly memory that a trace could see.
  const open = readings.filter(
    ({ caller, pattern }) => !caller.callSite?.exact && pattern !== 'wasm',
  );
  const traced = (await trace?.(open)) ?? [];
  return joinSymptoms(
    readings.map((reading) => describeLeak(reading, traced[open.indexOf(reading)], sources)),
  );
}

module.exports = { describeLeaks };
