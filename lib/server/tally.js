'use strict';
// What a workload really sent, what was answered, and whether that has run the code that was meant.
const { urlWithoutData } = require('../privacy/urls.js');
const { sum } = require('../groups.js');
const { TRAFFIC } = require('./policy.js');
const { HUNG_UP } = require('./outcomes.js');

/** @typedef {import('../types').TrafficPart} TrafficPart */
/** @typedef {Pick<TrafficPart, 'method' | 'url' | 'abort' | 'line'>} Subject */
/** @typedef {{ outcome: string, miss?: import('./outcomes.js').Miss, location?: string, times?: number }} Answer */

/** @param {TrafficPart} part */
const answeredIn = ({ sent, statuses }) => sent - (statuses[HUNG_UP] ?? 0);

class Tally {
  /** @type {Map<string, TrafficPart>} */
  #parts = new Map();
  /** @type {Map<TrafficPart, number>} The share of misses among each part's latest answers. */
  #recentMisses = new Map();

  /**
   * @param {Subject} subject
   * @param {Answer[]} answers Answers that came at about the same time.
   */
  add({ method, url, abort, line }, answers) {
    const key = JSON.stringify([method, url, abort, line]);
    const fresh = { method, url, abort, line, sent: 0, statuses: {}, errors: 0, redirects: 0 };
    /** @type {TrafficPart} */
    const part = this.#parts.get(key) ?? fresh;
    this.#parts.set(key, part);
    const before = { answered: answeredIn(part), missed: part.errors + part.redirects };
    for (const { outcome, miss, location, times = 1 } of answers) {
      part.sent += times;
      part.statuses[outcome] = (part.statuses[outcome] ?? 0) + times;
      if (miss) part[miss] += times;
      if (miss === 'redirects' && location)
        part.redirectedTo = urlWithoutData(location.replace(/[?#].*/, ''));
    }
    const answered = answeredIn(part) - before.answered;
    if (answered === 0) return;
    const share = (part.errors + part.redirects - before.missed) / answered;
    const kept = (1 - 1 / TRAFFIC.recentAnswers) ** answered;
    this.#recentMisses.set(part, kept * (this.#recentMisses.get(part) ?? 0) + (1 - kept) * share);
  }

  /** @returns {TrafficPart[]} */
  get parts() {
    const parts = [...this.#parts.values()];
    // One step of a scenario may well be a redirect, as a logout is.
    const areStepsRedirected =
      sum(parts.map(({ redirects }) => redirects)) >=
      TRAFFIC.missedShare * sum(parts.map(answeredIn));
    return parts.map((part) => {
      const isMissed =
        part.errors + part.redirects > TRAFFIC.missedShare * answeredIn(part) ||
        Number(this.#recentMisses.get(part)) > TRAFFIC.missedShare;
      const miss = part.errors >= part.redirects ? 'errors' : 'redirects';
      const counts = isMissed && (miss === 'errors' || !part.line || areStepsRedirected);
      return { ...part, statuses: { ...part.statuses }, ...(counts && { miss }) };
    });
  }
}

/**
 * @param {Pick<TrafficPart, 'statuses'>[]} parts
 * @returns {Record<string, number>}
 */
function statusesOf(parts) {
  /** @type {Record<string, number>} */
  const all = {};
  for (const [outcome, times] of parts.flatMap(({ statuses }) => Object.entries(statuses)))
    all[outcome] = (all[outcome] ?? 0) + times;
  return all;
}

module.exports = { Tally, statusesOf };
