'use strict';
// The reports on a server's routes, for a terminal.
const { wrap } = require('./facts-text.js');
const { reportText } = require('./leak-text.js');
const { clip, printable } = require('./printable.js');
const { indent, table } = require('./terminal.js');
const { describeRoute, describeTraffic } = require('./traffic-text.js');

/** @typedef {import('../types').RouteReport} RouteReport */

/** @param {RouteReport} route */
const holdersOf = ({ leaks }) =>
  leaks.map(({ holder, callSite }) => `${holder}:${callSite?.line}`).join();

/**
 * @param {RouteReport[]} routes
 * @param {import('./terminal.js').Palette} paint
 */
const routesText = (routes, paint) =>
  routes
    .map((route, at) => {
      const { summary, rows } = describeTraffic(route.traffic);
      const isRepeated =
        route.leaks.length > 0 &&
        routes.slice(0, at).some((one) => holdersOf(one) === holdersOf(route));
      const report = reportText(route, paint, { isRepeated });
      const cells = rows.map((row) => row.map((cell) => clip(cell, 100)));
      const details = rows.length > 0 ? `\n${indent(table(cells, 'll'), 3)}` : '';
      return `${paint.dim(printable(describeRoute(route)))}\n${report}\n\n${wrap(summary)}${details}`;
    })
    .join('\n\n\n');

module.exports = { routesText };
