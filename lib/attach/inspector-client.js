'use strict';
// A session with the inspector of another process, and through it with that process's Workers.
const { once } = require('node:events');
const http = require('node:http');
const { isIPv6 } = require('node:net');
const { json } = require('node:stream/consumers');
const { WebSocket } = require('ws');

/** @typedef {(method: string, params?: object) => Promise<any>} Post */

/** The inspector's own thread answers this, whatever the program is doing. */
const LIST_MS = 2000;

/**
 * @param {{ host: string, port: number }} listener
 * @returns {Promise<string | undefined>} Where to connect, if that is an inspector.
 */
async function inspectorUrlOf(listener) {
  const host = { '0.0.0.0': '127.0.0.1', '::': '::1' }[listener.host] ?? listener.host;
  const authority = `${isIPv6(host) ? `[${host}]` : host}:${listener.port}`;
  try {
    // An agent of its own, so that no proxy from the environment is asked.
    const options = { agent: new http.Agent(), signal: AbortSignal.timeout(LIST_MS) };
    const [response] = await once(http.get(`http://${authority}/json/list`, options), 'response');
    const [{ type, id }] = /** @type {{ type: string, id: string }[]} */ (await json(response));
    return type === 'node' ? `ws://${authority}/${encodeURIComponent(id)}` : undefined;
  } catch {
    return undefined;
  }
}

/** The requests to one thread that have yet to be answered. */
class Requests {
  #lastId = 0;
  /** @type {Map<number, (answer: any) => void>} */
  #waiting = new Map();
  #isOver = false;
  #send;

  /** @param {(message: string) => void} send */
  constructor(send) {
    this.#send = send;
  }

  /** @type {Post} */
  post = async (method, params) => {
    const id = ++this.#lastId;
    const { result, error } = await new Promise((resolve) => {
      this.#waiting.set(id, resolve);
      if (this.#isOver) this.end();
      else this.#send(JSON.stringify({ id, method, params }));
    });
    if (error) throw new Error(error.message);
    return result;
  };

  /** @param {{ id: number, error?: { message: string } }} answer */
  receive(answer) {
    this.#waiting.get(answer.id)?.(answer);
    this.#waiting.delete(answer.id);
  }

  end() {
    this.#isOver = true;
    for (const id of this.#waiting.keys())
      this.receive({ id, error: { message: 'its inspector hung up' } });
  }
}

class InspectorClient {
  #socket;
  #main;
  /** @type {Map<string, Requests>} */
  #workers = new Map();

  /** @param {string} url */
  static async connect(url) {
    const client = new InspectorClient(new WebSocket(url, { perMessageDeflate: false }));
    await once(client.#socket, 'open');
    return client;
  }

  /** @param {WebSocket} socket */
  constructor(socket) {
    this.#socket = socket;
    this.#main = new Requests((message) => socket.send(message));
    this.post = this.#main.post;
    this.hasHungUp = new Promise((resolve) => socket.on('close', resolve));
    socket.on('message', (data) => this.#receive(JSON.parse(String(data))));
    socket.on('error', () => socket.terminate());
    socket.on('close', () => [this.#main, ...this.#workers.values()].forEach((one) => one.end()));
  }

  /** @param {{ id: number, method?: string, params: any }} message */
  #receive(message) {
    const { method, params } = message;
    const sessionId = params?.sessionId;
    if (method === 'NodeWorker.attachedToWorker') {
      const worker = new Requests((text) =>
        this.post('NodeWorker.sendMessageToWorker', { sessionId, message: text }).catch(() =>
          worker.end(),
        ),
      );
      this.#workers.set(sessionId, worker);
    } else if (method === 'NodeWorker.receivedMessageFromWorker')
      this.#workers.get(sessionId)?.receive(JSON.parse(params.message));
    else if (method === 'NodeWorker.detachedFromWorker') this.#workers.get(sessionId)?.end();
    else this.#main.receive(message);
  }

  /** @returns {Promise<Post[]>} One for each Worker that runs now. */
  async workers() {
    await this.post('NodeWorker.enable', { waitForDebuggerOnStart: false });
    return [...this.#workers.values()].map(({ post }) => post);
  }

  close() {
    this.#socket.terminate();
  }
}

/**
 * @param {Post} post
 * @param {string} expression It can use `require`.
 * @returns {Promise<any>} Its value, as plain data.
 */
async function evaluate(post, expression) {
  const { result, exceptionDetails } = await post('Runtime.evaluate', {
    expression,
    includeCommandLineAPI: true,
    returnByValue: true,
    silent: true,
  });
  if (exceptionDetails) throw new Error(String(result.description).split('\n')[0]);
  return result.value;
}

module.exports = { InspectorClient, evaluate, inspectorUrlOf };
