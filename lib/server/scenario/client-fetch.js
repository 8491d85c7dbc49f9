'use strict';
// One hop of `fetch` over our own client. Node's fetch takes no development certificate, no HTTP/2
// and no large header.
const { pipeline } = require('node:stream');
const zlib = require('node:zlib');

/** @type {Record<string, () => import('node:stream').Transform>} */
const DECODERS = {
  gzip: zlib.createUnzip,
  deflate: zlib.createUnzip,
  br: zlib.createBrotliDecompress,
  zstd: Reflect.get(zlib, 'createZstdDecompress'),
};
const WITHOUT_BODY = [204, 205, 304];

/** @typedef {{ response: Response, ended: Promise<void>, hangUp: () => void }} Hop */

/**
 * The body is taken as it comes, so that a scenario need not read it.
 * @param {import('../client.js').Answer} answer
 * @param {() => void} hangUp
 * @param {AbortSignal} signal
 */
function bodyOf({ headers, body }, hangUp, signal) {
  const decoder = DECODERS[String(headers['content-encoding'])]?.();
  const source = decoder ? pipeline(body, decoder, () => {}) : body;
  let isCancelled = false;
  const stream = new ReadableStream({
    start(controller) {
      source
        .on('data', (chunk) => isCancelled || controller.enqueue(chunk))
        .on('end', () => isCancelled || controller.close())
        .on('error', (error) => controller.error(signal.reason ?? error))
        .on('close', () => source.readableEnded || controller.error(signal.reason));
    },
    cancel() {
      isCancelled = true;
      hangUp();
    },
  });
  /** @type {Promise<void>} */
  const ended = new Promise((resolve) => source.on('end', resolve).on('close', resolve));
  return { stream, ended };
}

/**
 * @param {import('../client.js').Client} client
 * @param {Request} request
 * @param {AbortSignal} signal The scenario's own signal. `request.signal` would stop following it
 *   once the Request has been garbage collected.
 * @param {Record<string, string>} defaults Headers.
 * @returns {Promise<Hop>}
 */
async function fetchHop(client, request, signal, defaults) {
  const { method, url } = request;
  const body = request.body ? Buffer.from(await request.arrayBuffer()) : undefined;
  const headers = { accept: '*/*', ...defaults, ...Object.fromEntries(request.headers) };
  signal.throwIfAborted();
  const exchange = client.open({
    method,
    url,
    headers: body ? { ...headers, 'content-length': String(body.length) } : headers,
  });
  const { hangUp } = exchange;
  const forget = () => signal.removeEventListener('abort', hangUp);
  signal.addEventListener('abort', hangUp);
  if (exchange.upload.writable) exchange.upload.end(body);
  let answer;
  try {
    answer = await exchange.answer;
  } catch (cause) {
    forget();
    signal.throwIfAborted();
    throw new TypeError('fetch failed', { cause });
  }
  const { stream, ended } = bodyOf(answer, hangUp, signal);
  const fields = Object.entries(answer.headers).flatMap(([name, values = []]) =>
    [values].flat().map((value) => /** @type {[string, string]} */ ([name, value])),
  );
  const response = new Response(WITHOUT_BODY.includes(answer.status) ? null : stream, {
    status: answer.status,
    statusText: require('node:http').STATUS_CODES[answer.status],
    headers: fields,
  });
  Object.defineProperty(response, 'url', { value: url, configurable: true });
  return { response, ended: ended.then(forget), hangUp };
}

module.exports = { fetchHop };
