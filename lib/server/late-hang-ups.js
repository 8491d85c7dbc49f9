'use strict';
// A client that hangs up before the first byte can be too late: a quick or busy server has begun its
// answer by the time that it hears of it. What leaks then is the leak of a hang-up in mid-body.
const { TRAFFIC } = require('./policy.js');

/** @typedef {import('./hunt-server.js').ServerReport} ServerReport */

/** @param {ServerReport} report */
const onlyPartOf = ({ traffic: { parts } }) => (parts.length === 1 ? parts[0] : undefined);

/**
 * Whether the late hang-ups of one hunt, at the cost that they had in the other, make up its leaks.
 * @param {ServerReport} early
 * @param {ServerReport} midAnswer
 */
function isExplainedBy(early, midAnswer) {
  const [earlyShare, midShare] = [early, midAnswer].map(
    ({ traffic }) => traffic.endedInAnswer / traffic.received,
  );
  const most = (TRAFFIC.lateMargin * earlyShare) / midShare;
  return early.leaks.every(({ holder, bytesPerRun }) =>
    midAnswer.leaks.some((one) => one.holder === holder && bytesPerRun < most * one.bytesPerRun),
  );
}

/**
 * @param {ServerReport[]} reports
 * @returns {ServerReport[]} With `traffic.isLate` where it applies.
 */
const markLateHangUps = (reports) =>
  reports.map((report) => {
    const part = onlyPartOf(report);
    if (part?.abort !== 'beforeAnswer' || report.leaks.length === 0) return report;
    const midAnswer = reports.find((other) => {
      const { abort, method, url } = onlyPartOf(other) ?? {};
      return abort === 'midAnswer' && method === part.method && url === part.url;
    });
    return midAnswer && isExplainedBy(report, midAnswer)
      ? { ...report, traffic: { ...report.traffic, isLate: true } }
      : report;
  });

module.exports = { markLateHangUps };
