'use strict';
// What was sent to a server, and what it answered. The report page uses this file too.
const { count, counted } = require('./units.js');

/** @typedef {import('../types').Traffic} Traffic */
/** @typedef {import('../types').TrafficPart} TrafficPart */

const MOMENTS = {
  beforeAnswer: 'before the first byte',
  midAnswer: 'in mid-body',
  midUpload: 'in mid-upload',
};
/** @type {[statuses: RegExp, remedy: string][]} The first that fits the commonest error. */
const REMEDIES = [
  [/^429$/, "Turn the server's rate limit off for the hunt."],
  [/^40[137]$/, 'Log in with --scenario, or pass a cookie or a token with -H.'],
  [
    /^E(CONNRESET|PIPE)$/,
    "If the server closes each connection unannounced, pass -H 'Connection: close'.",
  ],
  [/^/, 'Check the URL, the headers and the body.'],
];

/** @param {Record<string, number>} statuses */
const describeStatuses = (statuses) =>
  Object.entries(statuses)
    .map(([status, times]) => `${status} × ${count(times)}`)
    .join(', ');

/** @param {TrafficPart} part */
const describePart = ({ method, url, line, abort }) =>
  [method, url ?? (line && `at ${line}`)].filter(Boolean).join(' ') +
  (abort ? `, hanging up ${MOMENTS[abort]}` : '');

/** @param {{ url: string, traffic: Traffic }} route */
function describeRoute({ url, traffic: { kind, parts } }) {
  if (kind === 'scenario' || kind === 'load')
    return `${url}, under the ${kind === 'load' ? 'load command' : kind}`;
  return parts.length === 1 ? describePart(parts[0]) : `${parts.length} routes, hunted together`;
}

/**
 * @param {Traffic} traffic
 * @returns {{ summary: string, rows: string[][] }} Rows only if there are several parts.
 */
function describeTraffic({ kind, parts, received, endedEarly }) {
  const sent = parts.reduce((total, part) => total + part.sent, 0);
  const requests = counted(kind === 'load' ? received : sent, 'request');
  const statuses = parts.length === 1 ? `: ${describeStatuses(parts[0].statuses)}` : '';
  const lead = kind === 'load' ? `The server counted ${requests}` : `Sent ${requests}`;
  const early =
    kind === 'aborts'
      ? ` The server took ${count(received)}, and ${count(endedEarly)} of those were cut off before it had finished its answer.`
      : '';
  return {
    summary: `${lead}${statuses}.${early}`,
    rows:
      parts.length > 1
        ? parts.map((one) => [describePart(one), describeStatuses(one.statuses)])
        : [],
  };
}

/**
 * @param {Record<string, number>} statuses
 * @param {RegExp} kind Statuses that match are preferred, however rare.
 */
function commonestOf(statuses, kind) {
  const all = Object.keys(statuses).sort((a, b) => statuses[b] - statuses[a]);
  return all.find((status) => kind.test(status)) ?? all[0];
}

/** @type {(status: string, isStep?: boolean) => string} */
const flagFor = (status, isStep) =>
  `--expect-status ${/^\d+$/.test(status) && !isStep ? status : 'any'}`;

/**
 * @param {Record<string, number>} statuses
 * @param {boolean} [isStep] Of a scenario, whose other steps have other statuses.
 */
function remedyForErrors(statuses, isStep) {
  const commonest = commonestOf(statuses, /^(?![12]|hung|upgrade)/);
  return `${REMEDIES.find(([fits]) => fits.test(commonest))?.[1]} To hunt in the error itself, pass ${flagFor(commonest, isStep)}.`;
}

/** @param {TrafficPart} part */
function missText(part) {
  const { miss, statuses, sent, redirects, errors, redirectedTo } = part;
  const subject = `${part.method ? `${describePart({ ...part, abort: undefined })}: ` : ''}${count(errors + redirects)} of ${counted(sent, 'request')}`;
  const isStep = Boolean(part.line);
  return miss === 'redirects'
    ? `${subject} were redirected${redirectedTo ? ` to ${redirectedTo}` : ''}. Hunt the address that they lead to, or log in with --scenario or -H 'Cookie: …'. To hunt in the redirect itself, pass ${flagFor(commonestOf(statuses, /^3/), isStep)}.`
    : `${subject} failed (${describeStatuses(statuses)}). ${remedyForErrors(statuses, isStep)}`;
}

/**
 * What the traffic adds to a verdict.
 * @param {Pick<import('../types').LeakReport, 'verdict'> & { traffic?: Traffic }} report
 * @returns {string[]}
 */
function remarksOnTraffic({ verdict, traffic }) {
  if (!traffic) return [];
  const { kind, parts, isIdle } = traffic;
  const missed = parts.find(({ miss }) => miss);
  if (isIdle)
    return ['The scenario sent nothing to any server. Check that run() awaits its requests.'];
  if (missed) return [missText(missed)];
  if (traffic.isLate)
    return [
      `${count(traffic.endedInAnswer)} of these clients hung up only after the server had begun its answer. That is enough to make this the leak of hanging up ${MOMENTS.midAnswer}.`,
    ];
  const moments = [...new Set(parts.flatMap(({ abort }) => (abort ? MOMENTS[abort] : [])))];
  if (verdict === 'leak' && moments.length > 0)
    return [`It leaks with clients that hang up ${moments.join(', or ')}.`];
  return verdict === 'clean' && kind !== 'aborts' && traffic.endedEarly * 100 <= traffic.received
    ? ['Clients that hang up were not tried: --abort does that.']
    : [];
}

module.exports = {
  describeRoute,
  describeStatuses,
  describeTraffic,
  remarksOnTraffic,
  remedyForErrors,
};
