'use strict';
// Every failure is an Error with a stable code. docs/errors.md lists them.

const PREFIX = 'ERR_HEAPLINE_';

/** @typedef {Error & { code: string }} CodedError */

/**
 * @param {string} code What follows ERR_HEAPLINE_.
 * @param {string} message What was expected, what arrived, and what to do.
 * @param {ErrorOptions} [options]
 * @returns {CodedError}
 */
function codedError(code, message, options) {
  const error = Object.assign(new Error(message, options), { code: PREFIX + code });
  if (code === 'ABORTED') error.name = 'AbortError';
  Error.captureStackTrace(error, codedError);
  return error;
}

/**
 * @param {unknown} error
 * @param {string} [code]
 * @returns {error is CodedError}
 */
function isCoded(error, code) {
  const actual = /** @type {{ code?: unknown } | undefined} */ (error)?.code;
  return (
    typeof actual === 'string' && (code ? actual === PREFIX + code : actual.startsWith(PREFIX))
  );
}

/**
 * Makes a coded error anew. One from native code or from another process has no useful stack, and
 * under Jest it is not even `instanceof Error`.
 * @param {unknown} error
 * @param {string} [subject] Goes before the message.
 */
function rebuild(error, subject) {
  if (!isCoded(error)) return error;
  const message = subject ? `${subject}: ${error.message}` : error.message;
  return codedError(
    error.code.slice(PREFIX.length),
    message,
    'cause' in error ? { cause: error.cause } : undefined,
  );
}

/** @param {AbortSignal | undefined} signal */
function throwIfAborted(signal) {
  if (!signal?.aborted) return;
  throw codedError('ABORTED', 'The operation was cancelled before it finished.', {
    cause: signal.reason,
  });
}

/** @param {unknown} error */
const messageOf = (error) =>
  String(/** @type {{ message?: unknown } | undefined} */ (error)?.message ?? error);

module.exports = { codedError, isCoded, rebuild, throwIfAborted, messageOf };
