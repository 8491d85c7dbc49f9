'use strict';

/** Tells the processes under `heapline run` where to leave their journals. */
const FOLDER_VARIABLE = 'HEAPLINE_RUN_FOLDER';

module.exports = { FOLDER_VARIABLE };
