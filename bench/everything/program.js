'use strict';
// The server and the job that commands are timed on. The server also makes requests of its own if
// it is `busy`, 200 a second.
//   node program.js SIZE job|sound|leaky|busy PORT
const http = require('node:http');
const { fillHeap, workOf } = require('./inputs.js');

const [size, kind, port] = process.argv.slice(2);
fillHeap(size);
const work = workOf(kind === 'leaky' || kind === 'busy');
let page = 0;
if (kind === 'job') Array.from({ length: 20_000 }, () => work(page++).length);
else {
  http
    .createServer((_, response) => response.end(work(page++)))
    .listen(port, '127.0.0.1', () => console.log('listening'));
  if (kind === 'busy') setInterval(() => work(page++), 5);
}
