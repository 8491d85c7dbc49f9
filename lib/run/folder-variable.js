'use strict';

/** Tells the processes under `heapline run` where to leave their journals. */
const FOLDER_VARIABLE = 'HEAPLINE_RUN_FOLDER';
/** A file of this name in that folder has them sample native memory from their start. */
const NATIVE_MARK = 'native';

module.exports = { FOLDER_VARIABLE, NATIVE_MARK };
