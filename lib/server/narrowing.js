'use strict';
// Hunts many routes together, and narrows a leak down to those that have it. It knows no server.
const { sum } = require('../groups.js');
const { ROUTES } = require('./policy.js');

/**
 * The routes that stand out by what each adds to memory, if they explain a leak between them.
 * @template Route
 * @param {Map<Route, number>} rates Bytes for each request to that route, caches and noise
 *   included.
 * @param {number} leakRate For each request, over all of them.
 */
function suspectsAmong(rates, leakRate) {
  // A leak of file descriptors or the like has no bytes, so the rates cannot show its route.
  if (leakRate === 0) return [];
  const sorted = [...rates.values()].sort((a, b) => a - b);
  // Every route may add to some cache.
  const usual = Math.max(0, sorted[Math.floor(sorted.length / 4)]);
  const least = Math.max(leakRate, (sorted[sorted.length - 1] - usual) / 8);
  const suspects = [...rates].filter(([, rate]) => rate - usual >= least);
  const explained = sum(suspects.map(([, rate]) => rate - usual));
  return explained >= (leakRate * rates.size) / 2 ? suspects.map(([route]) => route) : [];
}

/**
 * @template Route
 * @template {{ verdict: string, bytesPerRun: number }} Report
 * @param {Route[]} routes
 * @param {(routes: Route[]) => Promise<{ report: Report, rates?: Map<Route, number> }>} hunt
 *   Hunts on a fresh start of the server. If several routes leak together, it also measures each
 *   route's growth, as `rates`.
 * @returns {Promise<Report[]>} Each route is in one of them.
 */
async function narrow(routes, hunt) {
  /** @param {Route[][]} groups */
  async function inTurn(groups) {
    const reports = [];
    for (const group of groups) reports.push(...(await narrow(group, hunt)));
    return reports;
  }
  if (routes.length > 1 && routes.length <= ROUTES.huntedAlone)
    return inTurn(routes.map((route) => [route]));
  if (routes.length === 0) return [];
  const { report, rates } = await hunt(routes);
  if (report.verdict !== 'leak' || !rates) return [report];

  const suspects = suspectsAmong(rates, report.bytesPerRun);
  let groups = [suspects, routes.filter((route) => !suspects.includes(route))];
  if (suspects.length === 0) {
    // If even the route that adds the least leaks, it is something that they share.
    const [[lightest]] = [...rates].sort((a, b) => a[1] - b[1]);
    const alone = (await hunt([lightest])).report;
    const isShared = alone.verdict === 'leak' && alone.bytesPerRun >= report.bytesPerRun / 2;
    if (isShared) return [report];
    const half = routes.length >> 1;
    groups = [routes.slice(0, half), routes.slice(half)];
  }
  const reports = await inTurn(groups);
  // It can take two routes to leak: one that stores, and one that fills what is stored.
  return reports.some(({ verdict }) => verdict === 'leak') ? reports : [report];
}

module.exports = { narrow };
