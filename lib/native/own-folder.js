'use strict';
const path = require('node:path');

/** What scripts in this folder allocate is the profiler's own, and is left out of its results. */
const OWN_FOLDER = path.join(__dirname, '..', path.sep);

module.exports = { OWN_FOLDER };
