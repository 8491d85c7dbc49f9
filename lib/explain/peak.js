'use strict';
// A peak as the report has it: its holders with their names and lines.
const { bytesOfKey } = require('../observe/peak.js');
const { attempt } = require('../source/attempt.js');
const { findDeclaredAt } = require('../source/declarations.js');
const { nameHolder } = require('../source/holder-names.js');
const { withLocalName } = require('../source/locals.js');
const { findStreamWrite } = require('../source/stream-writes.js');
const { holderFields, memoryHolder } = require('../text/holder-text.js');
const { PART_WORDS } = require('../text/parts.js');
const { isUsersFrame } = require('../text/whose-code.js');
const { describeLeaks } = require('./describe.js');
const { restoreInlined } = require('./inlined.js');
const { labelRows } = require('./labels.js');

/** @typedef {import('../observe/peak.js').HeldAtPeak} HeldAtPeak */
/** @typedef {import('../types').Peak} Peak */
/** @typedef {{ atMs: number, usedBytes: number, weight: import('../observe/peak.js').Weight }} Moment `usedBytes` has the garbage too. */

/**
 * What an async function keeps while it waits goes by its variable, and not by what it waits for.
 * @param {NonNullable<HeldAtPeak['waiting']>} path
 * @param {import('../source/sources.js').Sources} sources
 */
function describeWaiting(path, sources) {
  const { name, id, type } = path[path.length - 1];
  /** @type {import('../types').HolderParts} */
  const holder = {
    root: { kind: type.endsWith('string') ? 'string' : 'object', name },
    segments: [],
    container: name,
  };
  const row = withLocalName(sources, { holder, path, holderId: id, script: '', stack: [] });
  const named = nameHolder(sources, row, { readsCode: false });
  return { ...holderFields(named.holder), declaredAt: findDeclaredAt(sources, row, named) };
}

/**
 * A holder at a peak has the lines that a leak of its size would have.
 * @param {HeldAtPeak} held
 * @param {import('../source/sources.js').Sources} sources
 */
async function describeHolder({ row: recorded, contents, bytes, waiting, scripts }, sources) {
  const named = attempt(
    () => withLocalName(sources, recorded),
    () => recorded,
  );
  const [{ row }] = labelRows([named], { ignore: [] });
  const cause = /** @type {any} */ ({
    row,
    traced: restoreInlined(sources, { row, contents }),
    others: [],
    claims: [],
    span: 1,
    rate: bytes,
    trend: { curve: [] },
  });
  const [{ leak }] = await describeLeaks([cause], { sources, tracedFrames: [] });
  const local =
    waiting &&
    attempt(
      () => describeWaiting(waiting, sources),
      () => undefined,
    );
  // A stream of Buffers has a sample only by chance, and one says less than the code does.
  const write =
    !leak.callSite?.exact &&
    attempt(
      () => findStreamWrite(sources, row, scripts),
      () => undefined,
    );
  const { holder, holderParts, callSite, site, store, declaredAt } = local
    ? {
        ...leak,
        ...local,
        store: undefined,
        site: undefined,
        callSite:
          local.declaredAt && isUsersFrame(local.declaredAt)
            ? { ...local.declaredAt, exact: false }
            : leak.callSite,
      }
    : {
        ...leak,
        ...(write && { callSite: write, site: leak.site?.exact ? leak.site : undefined }),
      };
  const lines = Object.entries({ callSite, site, store, declaredAt }).filter(([, place]) => place);
  return { holder, holderParts, bytes, ...Object.fromEntries(lines) };
}

/**
 * @param {import('../observe/peak.js').Height} height
 * @param {{ held: HeldAtPeak[], moments?: Moment[] }} seen
 * @param {import('../source/sources.js').Sources} sources
 * @returns {Promise<Peak>}
 */
async function describePeak(height, { held, moments = [] }, sources) {
  /** @type {(Peak['holders'][0] & { key?: string })[]} */
  const rows = [];
  for (const one of held) rows.push({ ...(await describeHolder(one, sources)), key: one.key });
  if (height.nativeBytes > 0)
    rows.push({ ...holderFields(memoryHolder(PART_WORDS.native.name)), bytes: height.nativeBytes });
  rows.sort((a, b) => b.bytes - a.bytes);
  const later = moments
    .filter(({ atMs }) => atMs > height.atMs)
    .map(({ weight }) => weight.liveBytes);
  return {
    ...height,
    ...(later.length > 0 && { laterBytes: Math.min(...later) }),
    holders: rows.map(({ key: _, ...row }) => row),
    ...(moments.length > 1 && {
      curve: moments.map(({ atMs, usedBytes, weight }) => ({
        atMs: Math.round(atMs),
        bytes: weight.liveBytes,
        garbageBytes: Math.max(0, usedBytes - weight.liveBytes),
        byHolder: rows.map(({ key }) => (key ? bytesOfKey(weight, key) : 0)),
      })),
    }),
  };
}

module.exports = { describePeak };
