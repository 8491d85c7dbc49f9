'use strict';
// Turns the hunts on a server into the command's report: one report for each route, which is
// inconclusive if the traffic missed the code that was meant, and one for all routes together.
const { SEVERITY } = require('../report/join.js');
const { reasonText } = require('../text/reason-text.js');
const { sum } = require('../groups.js');
const { statusesOf } = require('./tally.js');

/** @typedef {import('./hunt-server.js').ServerReport} ServerReport */
/** @typedef {import('../types').RouteReport} RouteReport */
/** @typedef {import('../types').TrafficPart} TrafficPart */

/**
 * @param {ServerReport} report
 * @param {TrafficPart[]} parts
 * @param {string} url
 * @returns {RouteReport}
 */
function reportOn(report, parts, url) {
  const { verdict, traffic } = report;
  const isMissed = verdict !== 'leak' && (traffic.isIdle || parts.some(({ miss }) => miss));
  /** @type {RouteReport} */
  const route = {
    url: parts[0]?.url ?? url,
    ...report,
    ...(isMissed && { verdict: 'inconclusive', because: { code: 'missed' } }),
    traffic: { ...traffic, parts },
    statuses: statusesOf(parts),
    errors: sum(parts.map(({ errors }) => errors)),
  };
  return { ...route, reason: reasonText(route, route.unit) };
}

/**
 * Routes that were hunted together share a report, apart from those that were missed.
 * @param {ServerReport} report
 * @param {{ setting: { url: string }, labelOf: (url: string) => string }} plan
 * @returns {RouteReport[]}
 */
function routeReports(report, { setting, labelOf }) {
  const url = labelOf(setting.url);
  const parts = report.traffic.parts.map((part) => ({
    ...part,
    url: part.url && labelOf(part.url),
  }));
  const routes = parts.filter((part) => part.url).length;
  if (routes < 2 || report.verdict === 'leak') return [reportOn(report, parts, url)];
  // Each route had only its share of the requests.
  const { because } = report;
  const diluted = {
    ...report,
    detectableBytesPerRun: routes * report.detectableBytesPerRun,
    because: because.code === 'still' ? { ...because, span: because.span / routes } : because,
  };
  const groups = [
    parts.filter(({ miss }) => !miss),
    ...parts.filter(({ miss }) => miss).map((one) => [one]),
  ];
  return groups
    .filter((some) => some.length > 0)
    .map((some) => {
      const runs = sum(some.map(({ sent }) => sent));
      return reportOn(
        { ...diluted, runs, elapsedMs: (report.elapsedMs * runs) / report.runs },
        some,
        url,
      );
    });
}

/**
 * The worst route gives the verdict and the figures.
 * @param {RouteReport[]} routes
 * @returns {import('../types').ServerHuntReport}
 */
function combine(routes) {
  // The leak of late hang-ups is in the report on hanging up in mid-body too.
  const telling = routes.filter(({ traffic }) => !traffic.isLate);
  const [worst] = telling.toSorted(
    (a, b) => SEVERITY[b.verdict] - SEVERITY[a.verdict] || b.bytesPerRun - a.bytesPerRun,
  );
  const { url, pid: _, statuses: _statuses, errors: _errors, traffic: _traffic, ...report } = worst;
  return {
    ...report,
    reason: routes.length > 1 ? `${url}: ${report.reason}` : report.reason,
    runs: sum(routes.map(({ runs }) => runs)),
    elapsedMs: sum(routes.map(({ elapsedMs }) => elapsedMs)),
    leaks: telling
      .flatMap(({ leaks, url, traffic: { parts } }) => {
        const abort = parts.length === 1 ? parts[0].abort : undefined;
        return leaks.map((leak) => ({ ...leak, url, ...(abort && { abort }) }));
      })
      .sort((a, b) => b.bytesPerRun - a.bytesPerRun),
    excused: routes.flatMap((route) => route.excused).sort((a, b) => b.bytes - a.bytes),
    notes: [...new Set(routes.flatMap((route) => route.notes))],
    routes,
  };
}

module.exports = { combine, routeReports };
