'use strict';
// A clock and a timer that work under a test runner's fake timers too.
const { native } = require('./load.js');

/** Monotonic, in milliseconds. */
const now = native.now;

/**
 * Takes at least a millisecond, and a turn of the event loop.
 * @param {number} ms
 * @returns {Promise<void>}
 */
const delay = (ms) => new Promise((resolve) => native.delay(ms, resolve));

module.exports = { now, delay };
