'use strict';
// Compares the reports from before and after a change: which leaks are gone, and which are not.
const path = require('node:path');
const { unitOf } = require('../text/units.js');

/** @typedef {import('../types').LeakReport & { routes?: import('../types').RouteReport[] }} Report */
/** @typedef {import('../types').Leak & { url?: string, abort?: string }} Leak */
/** @typedef {import('../types').FixProof} FixProof */

/** A minifier gives such names, and other ones at the next build. */
const MINIFIED = /^[\w$]{1,2}$/;
/** One sign can be chance, as two caches are both Maps of one class. It takes more to outweigh a name. */
const FEWEST_SIGNS = { usually: 2, ifRenamed: 3 };

/** @param {Leak} leak The first release stored only a holder's text. */
const namesOf = ({ holder, holderParts }) =>
  holderParts ? [holderParts.root, ...holderParts.segments] : [{ kind: '', name: holder }];

/** @param {Leak} leak */
const isMinified = (leak) => namesOf(leak).some(({ name = '' }) => MINIFIED.test(name));

/** @param {import('../types').CodePlace} [place] A bundle's name has a hash in it. */
const fileOf = (place) =>
  !place || place.isBuilt ? '' : path.basename(place.file).replace(/[-.][\w-]*\d[\w-]*(?=\.)/, '');

/**
 * What stays the same when lines move and bundles are renamed.
 * @param {Leak} leak
 * @returns {Set<string>}
 */
function signsOf(leak) {
  const { holder, kind, package: owner, kept } = leak;
  const places = [leak.callSite, leak.store, leak.site, leak.declaredAt].flatMap(
    (one) => one ?? [],
  );
  const lines = places.flatMap(({ line, excerpt }) => {
    const text = excerpt?.lines[line - excerpt.firstLine]?.replace(/\s+/g, '');
    return text && /\w{3}/.test(text) ? `line ${text}` : [];
  });
  const functions = places
    .filter(({ functionName }) => /^[\w$.]{3,}$/.test(functionName))
    .map((place) => `in ${fileOf(place)} ${place.functionName}`);
  const declared = fileOf(leak.declaredAt);
  const shape = namesOf(leak).map(({ kind, name = '' }) => (MINIFIED.test(name) ? kind : name));
  return new Set([
    `named ${shape.join(' ')} ${kind}`,
    // A telling name is enough, unless another file declares it now.
    ...(isMinified(leak) ? [] : [`declared ${holder} ${owner?.name} ${declared}`]),
    ...lines,
    ...functions.slice(0, 1),
    `keeps ${kind} ${kept
      .slice(0, 2)
      .map(({ name }) => name)
      .sort()}`,
  ]);
}

/** @param {string} [url] A server's port often differs from run to run. */
const routeOf = (url = '') => url.replace(/^\w+:\/\/[^/]*/, '');

/**
 * Pairs each leak with its likest, and those of the same route first.
 * @type {(before: Leak[], after: Leak[]) => Map<Leak, Leak>}
 */
function pair(before, after) {
  const signs = new Map([...before, ...after].map((leak) => [leak, signsOf(leak)]));
  const candidates = before.flatMap((old) =>
    after.map((now) => {
      const shared = [...(signs.get(old) ?? [])].filter((sign) => signs.get(now)?.has(sign)).length;
      const isRenamed = old.holder !== now.holder && !isMinified(old) && !isMinified(now);
      const isSameRoute = routeOf(old.url) === routeOf(now.url) && old.abort === now.abort;
      return { old, now, shared, isRenamed, isSameRoute };
    }),
  );
  const ranked = candidates
    .filter(({ shared, isRenamed }) => shared >= FEWEST_SIGNS[isRenamed ? 'ifRenamed' : 'usually'])
    .sort((a, b) => Number(b.isSameRoute) - Number(a.isSameRoute) || b.shared - a.shared);
  /** @type {Map<Leak, Leak>} */
  const pairs = new Map();
  for (const { old, now } of ranked)
    if (!pairs.has(old) && ![...pairs.values()].includes(now)) pairs.set(old, now);
  return pairs;
}

/**
 * The part of the later report that would have shown a leak again.
 * @param {Leak} leak
 * @param {Report} after
 * @returns {import('../types').LeakReport | undefined}
 */
function partFor({ url, abort }, after) {
  if (!url || !after.routes) return after;
  return after.routes.find((route) => {
    const parts = route.traffic?.parts.filter((part) => part.url) ?? [];
    return parts.length > 0
      ? parts.some((part) => routeOf(part.url) === routeOf(url) && part.abort === abort)
      : routeOf(route.url) === routeOf(url);
  });
}

/**
 * A leak that a report does not have is gone only if that report would have seen it.
 * @param {Leak} leak
 * @param {Report} before
 * @param {Report} after
 * @returns {FixProof['unproven'][0]['because'] | undefined}
 */
function doubtOf(leak, before, after) {
  const part = partFor(leak, after);
  if (!part) return 'notHunted';
  if (part.verdict === 'inconclusive') return 'inconclusive';
  const excuse = part.excused.find(({ holder }) => holder === leak.holder)?.because?.code;
  if (excuse && /^(ignored|tolerated|unconfirmed)$/.test(excuse)) return 'excused';
  if (unitOf(before) !== unitOf(after)) return 'otherWork';
  return part.detectableBytesPerRun > leak.bytesPerRun ? 'tooShort' : undefined;
}

/** @param {Leak} leak */
function rowOf({ holder, url, callSite, store, site, declaredAt }) {
  const where = callSite ?? store ?? site ?? declaredAt;
  return {
    holder,
    ...(url && { url }),
    ...(where && {
      where: {
        file: where.file,
        line: where.line,
        column: where.column,
        functionName: where.functionName,
      },
    }),
  };
}

/**
 * @param {Report} before
 * @param {Report} after
 * @returns {FixProof}
 */
function compareReports(before, after) {
  const pairs = pair(before.leaks, after.leaks);
  /** @type {FixProof} */
  const proof = {
    units: { before: unitOf(before), after: unitOf(after) },
    verdictAfter: after.verdict,
    fixed: [],
    remaining: [],
    added: after.leaks
      .filter((leak) => ![...pairs.values()].includes(leak))
      .map((leak) => ({ ...rowOf(leak), afterBytesPerRun: leak.bytesPerRun })),
    unproven: [],
  };
  for (const leak of before.leaks) {
    const [now, because] = [pairs.get(leak), doubtOf(leak, before, after)];
    const row = { ...rowOf(now ?? leak), beforeBytesPerRun: leak.bytesPerRun };
    if (now) proof.remaining.push({ ...row, afterBytesPerRun: now.bytesPerRun });
    else if (because) proof.unproven.push({ ...row, because });
    else
      proof.fixed.push({
        ...row,
        afterBytesPerRun: 0,
        detectableBytesPerRun: Number(partFor(leak, after)?.detectableBytesPerRun),
      });
  }
  return proof;
}

module.exports = { compareReports };
