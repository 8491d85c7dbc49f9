'use strict';
const path = require('node:path');
const { root } = require('./binary-path.js');

/** What scripts in this folder allocate is the profiler's own, and is left out of its results. */
const OWN_FOLDER = path.join(root, 'lib', path.sep);

module.exports = { OWN_FOLDER };
