'use strict';
const fs = require('node:fs');
const http = require('node:http');
const path = require('node:path');
const { InvalidArgumentError } = require('commander');
const { fillIn } = require('../server/traffic.js');
const { mapFolders } = require('../source/sources.js');
const { reportText } = require('../text/leak-text.js');
const { printable } = require('../text/printable.js');
const { count, counted } = require('../text/units.js');
const { act, parse, withSourceMaps } = require('./command.js');
const { checkPageWritable, verdictOutcome, withIgnore } = require('./verdict-output.js');

/** @typedef {import('../server/hunt-route.js').RouteReport} RouteReport */

/** @type {(text: string, earlier: string[] | undefined) => string[]} */
function parseUrl(text, earlier) {
  if (!/^https?:\/\//.test(text) || !URL.canParse(fillIn(text, 0)))
    throw new InvalidArgumentError('Expected a URL such as http://localhost:3000/page.');
  return parse.list(text, earlier);
}

/** @type {(text: string, earlier: Record<string, string> | undefined) => Record<string, string>} */
function parseHeader(text, earlier) {
  const [, name = '', value = ''] = /^([^:]+):\s*(.*)$/.exec(text) ?? [];
  try {
    http.validateHeaderName(name);
    http.validateHeaderValue(name, value);
  } catch {
    throw new InvalidArgumentError('Expected "Name: value".');
  }
  return { ...earlier, [name.toLowerCase()]: value };
}

/** @param {string} text */
function parseMethod(text) {
  if (!/^[a-z-]+$/i.test(text))
    throw new InvalidArgumentError('Expected a method such as GET or POST.');
  return text.toUpperCase();
}

/**
 * With several routes, a named file gets each route's number.
 * @param {string} file
 * @param {number} at
 * @param {number} routes
 */
function evidenceFile(file, at, routes) {
  const resolved = path.resolve(file);
  if (/[\\/]$/.test(file) || fs.statSync(resolved, { throwIfNoEntry: false })?.isDirectory())
    return resolved + path.sep;
  return routes > 1
    ? path.join(
        path.dirname(resolved),
        path.basename(resolved).replace(/(?<=.)(?=\.|$)/, `-${at + 1}`),
      )
    : resolved;
}

/**
 * The worst route gives the verdict and the figures.
 * @param {RouteReport[]} routes
 */
function combine(routes) {
  const severity = { leak: 2, inconclusive: 1, clean: 0 };
  const [worst] = [...routes].sort(
    (a, b) => severity[b.verdict] - severity[a.verdict] || b.bytesPerRun - a.bytesPerRun,
  );
  const { url, pid: _, statuses: _statuses, errors: _errors, ...report } = worst;
  return {
    ...report,
    reason: routes.length > 1 ? `${url}: ${report.reason}` : report.reason,
    runs: routes.reduce((total, route) => total + route.runs, 0),
    elapsedMs: routes.reduce((total, route) => total + route.elapsedMs, 0),
    leaks: routes
      .flatMap((route) => route.leaks.map((leak) => ({ ...leak, url: route.url })))
      .sort((a, b) => b.bytesPerRun - a.bytesPerRun),
    excused: routes.flatMap((route) => route.excused).sort((a, b) => b.bytes - a.bytes),
    notes: [...new Set(routes.flatMap((route) => route.notes))],
    routes,
  };
}

/**
 * @param {RouteReport} route
 * @param {string} method
 * @param {import('../text/terminal.js').Palette} paint
 */
function routeText(route, method, paint) {
  const statuses = Object.entries(route.statuses)
    .map(([status, times]) => `${status} × ${count(times)}`)
    .join(', ');
  const errors =
    route.errors > 0
      ? `\n\n${paint.yellow(`${counted(route.errors, 'request')} failed`)}: ${statuses}`
      : '';
  return `${paint.dim(`${method} ${printable(route.url)}`)}\n${reportText(route, paint)}${errors}`;
}

/** @type {Parameters<typeof act>[1]} */
async function perform([command], flags, { signal, show, paint, sourceMaps }) {
  const {
    url: urls,
    body: bodyText,
    header: headers = {},
    concurrency,
    method = bodyText === undefined ? 'GET' : 'POST',
  } = flags;
  const body = bodyText?.startsWith('@')
    ? fs.readFileSync(bodyText.slice(1))
    : bodyText && Buffer.from(bodyText);
  if (body && /^\s*[{[]/.test(body.toString('latin1', 0, 64)))
    headers['content-type'] ??= 'application/json';
  checkPageWritable(flags);
  /** @type {RouteReport[]} */
  const routes = [];
  for (const [at, url] of urls.entries()) {
    const options = {
      warmup: flags.warmup,
      minRuns: flags.minRuns,
      maxRuns: flags.maxRuns,
      maxMs: flags.maxTime,
      expiryMs: flags.expiry,
      concurrency,
      toleratedBytesPerRun: flags.tolerate,
      ignore: flags.ignore,
      sourceMaps: mapFolders(sourceMaps),
      mapLocations: flags.mapLocations,
      file: flags.file && evidenceFile(flags.file, at, urls.length),
    };
    require('../hunt/options.js').checkHuntOptions('heapline hunt', options);
    const request = {
      url,
      method,
      headers,
      body,
      concurrency,
      timeoutMs: flags.requestTimeout,
      expectStatus: flags.expectStatus,
    };
    show(`${url}: starting the server`);
    /** @param {import('../types').HuntProgress} progress */
    const onProgress = ({ phase, runs }) => show(`${counted(runs, 'request')}, ${phase}: ${url}`);
    routes.push(
      await require('../server/hunt-route.js').huntRoute({
        command,
        request,
        options,
        startTimeoutMs: flags.startTimeout,
        signal,
        onProgress,
      }),
    );
  }
  return verdictOutcome(combine(routes), flags, () =>
    routes.map((route) => routeText(route, method, paint)).join('\n\n\n'),
  );
}

/** @param {import('commander').Command} program */
function addTo(program) {
  const command = program
    .command('hunt')
    .description('start a server, send it requests, and report whether it leaks')
    .usage('--url <url> [options] -- <command...>')
    .argument('<command...>', 'what starts the server, such as: node server.js')
    .requiredOption(
      '--url <url>',
      'a route; repeat it for more. {{i}} becomes a number unique to each request',
      parseUrl,
    )
    .option('-X, --method <method>', 'GET, or POST if there is a body', parseMethod)
    .option(
      '-H, --header <header>',
      '"Name: value"; may be repeated, and may hold {{i}}',
      parseHeader,
    )
    .option('--body <text>', 'the text, or @file; may hold {{i}}')
    .option(
      '--expect-status <status>',
      'the status that counts as success (default: any below 400)',
      parse.count,
    )
    .option('-c, --concurrency <count>', 'requests in flight at once', parse.count, 4)
    .option('--warmup <count>', 'requests before anything is measured', parse.count)
    .option(
      '--min-runs <count>',
      'requests before growth can count as a leak (default: 1200)',
      parse.count,
    )
    .option('--max-runs <count>', 'the most requests for each route (default: 500000)', parse.count)
    .option(
      '--max-time <time>',
      'the most time for each route: milliseconds, or as in 90s',
      parse.duration,
      120_000,
    )
    .option(
      '--expiry <time>',
      'entries that expire within this time are no leak (default: 1s)',
      parse.duration,
    )
    .option(
      '--tolerate <bytes>',
      'leaks of up to this many bytes per request count as clean',
      parse.number,
    )
    .option('--file <path>', 'keep a timeline for DevTools in this file or folder')
    .option('--map-locations', "write that timeline's stacks with their original names and places")
    .option('--html <file>', 'also write the report as a page')
    .option('--strings', "include strings' contents and dictionaries' keys in the page")
    .option(
      '--start-timeout <time>',
      'how long the server may take to listen',
      parse.duration,
      30_000,
    )
    .option('--request-timeout <time>', 'how long one request may take', parse.duration, 30_000);
  act(withSourceMaps(withIgnore(command)), perform);
}

module.exports = { addTo };
