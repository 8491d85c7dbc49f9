'use strict';
// The hunts that one command asks for, each on a fresh start of the server.
const fs = require('node:fs');
const path = require('node:path');
const { checkHuntOptions } = require('../hunt/options.js');
const { DRIVEN } = require('../verdict/policy.js');
const { ROUTES } = require('./policy.js');
const { huntServer } = require('./hunt-server.js');
const { markLateHangUps } = require('./late-hang-ups.js');
const { narrow } = require('./narrowing.js');
const { HUNG_UP } = require('./outcomes.js');
const { combine, routeReports } = require('./route-reports.js');
const { abortsOf } = require('./workloads/hang-ups.js');
const { Requests } = require('./workloads/requests.js');

/** @typedef {import('./workloads/workload').Route} Route */
/** @typedef {import('./hunt-server.js').ServerReport} ServerReport */
/** @typedef {Omit<import('./hunt-server.js').Plan, 'unit' | 'onProgress'> & { labelOf: (url: string) => string, onProgress: (subject: string, progress?: import('../types').HuntProgress) => void }} Plan */

/**
 * With several hunts, a named file gets each one's number.
 * @param {unknown} file
 * @param {number} [number]
 */
function evidenceFile(file, number) {
  if (typeof file !== 'string') return undefined;
  const resolved = path.resolve(file);
  if (/[\\/]$/.test(file) || fs.statSync(resolved, { throwIfNoEntry: false })?.isDirectory())
    return resolved + path.sep;
  const name = path.basename(resolved).replace(/(?<=.)(?=\.|$)/, number ? `-${number}` : '');
  return path.join(path.dirname(resolved), name);
}

/**
 * @param {Plan} plan
 * @param {{ subject: string, unit: import('../types').Unit, url?: string, number?: number, options?: Plan['options'] }} hunt
 * @returns {import('./hunt-server.js').Plan}
 */
function planOne(plan, { subject, unit, url = plan.setting.url, number, options = plan.options }) {
  const own = { ...options, file: evidenceFile(options.file, number) };
  checkHuntOptions('heapline hunt', own);
  plan.onProgress(subject);
  return {
    ...plan,
    unit,
    setting: { ...plan.setting, url },
    options: own,
    snapshot: evidenceFile(plan.snapshot, number),
    onProgress: (progress) => plan.onProgress(subject, progress),
  };
}

/**
 * Scales the options for a hunt of several routes together, since the user's counts are per route.
 * @param {Plan['options']} options
 * @param {number} routes
 */
function optionsFor(options, routes) {
  if (routes === 1) return options;
  const { warmup = 0, minRuns, maxRuns, toleratedBytesPerRun = 0 } = options;
  const usual = Math.max(DRIVEN.spans.screen, routes * ROUTES.leastRequests);
  return {
    ...options,
    warmup: routes * warmup,
    minRuns: minRuns
      ? routes * minRuns
      : Math.min(usual, Math.ceil((routes * (maxRuns ?? usual)) / 2)),
    maxRuns: maxRuns && routes * maxRuns,
    toleratedBytesPerRun: toleratedBytesPerRun / routes,
  };
}

/**
 * By how much memory grows for each request to each route.
 * @param {Route[]} routes
 * @param {ServerReport} report
 * @param {Requests} requests
 * @param {() => Promise<number>} measure
 */
async function weigh(routes, { bytesPerRun, runs }, requests, measure) {
  const enough = Math.max(
    ROUTES.weighed.requests,
    ROUTES.weighed.bytes / (routes.length * bytesPerRun),
  );
  const count = Math.ceil(Math.min(enough, runs / routes.length));
  const rates = new Map();
  let before = await measure();
  for (const route of routes) {
    await requests.send(count, [route]);
    const after = await measure();
    rates.set(route, (after - before) / count);
    before = after;
  }
  return rates;
}

/**
 * Whether a report on hanging up in mid-answer means nothing, because no answer ever began.
 * @param {ServerReport} report
 */
const isMoot = ({ traffic: { parts } }) =>
  parts.every(({ abort, sent, statuses }) => abort === 'midAnswer' && statuses[HUNG_UP] === sent);

/**
 * @param {Route[][]} groups The routes of each are hunted together.
 * @param {boolean} aborts
 * @param {Plan} plan
 */
async function huntRoutes(groups, aborts, plan) {
  const isOne = !aborts && groups.flat().length === 1;
  let hunts = 0;
  /** @param {Route[]} routes */
  async function hunt(routes) {
    const [{ url }] = routes;
    const own = planOne(plan, {
      subject: routes.length > 1 ? `${routes.length} routes` : plan.labelOf(url),
      unit: 'request',
      url,
      number: isOne ? undefined : ++hunts,
      options: optionsFor(plan.options, routes.length),
    });
    /** @type {Map<Route, number> | undefined} */
    let rates;
    const report = await huntServer(
      own,
      (setting) => new Requests(routes, setting),
      async (found, ...means) => {
        if (found.verdict === 'leak' && routes.length > 1)
          rates = await weigh(routes, found, ...means);
      },
    );
    return { report, rates };
  }
  const reports = [];
  for (const group of groups) {
    const routes = aborts ? group.flatMap((route) => abortsOf(route, plan.setting.body)) : group;
    reports.push(...(await narrow(routes, hunt)));
  }
  const meaningful = markLateHangUps(reports.filter((one) => !isMoot(one)));
  return combine(meaningful.flatMap((one) => routeReports(one, plan)));
}

/**
 * @param {{ scenario: string } | { load: string }} work
 * @param {Plan} plan
 */
async function huntUnder(work, plan) {
  const subject = plan.labelOf(plan.setting.url);
  const own = planOne(plan, { subject, unit: 'scenario' in work ? 'run' : 'request' });
  const report = await huntServer(own, (setting) =>
    'scenario' in work
      ? new (require('./workloads/scenario.js').Scenario)(work.scenario, setting)
      : new (require('./workloads/load.js').Load)(work.load, setting),
  );
  return combine(routeReports(report, plan));
}

module.exports = { huntRoutes, huntUnder };
