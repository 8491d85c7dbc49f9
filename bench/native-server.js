'use strict';
// A server whose sampling of native memory is turned on and off through /on and /off.
const crypto = require('node:crypto');
const zlib = require('node:zlib');
const { startSampling } = require('heapline');
const { createShop } = require('../examples/react-ssr/shop.js');

const shop = createShop({ fixed: true });
const [render] = shop.listeners('request');
let sampler;

const routes = {
  // With this interval V8's own sampler takes no samples, and the native one has its default.
  '/on': () => void (sampler ??= startSampling({ native: true, interval: 2 ** 31 - 1 })),
  '/off': () => (sampler = sampler?.discard()),
  '/quit': () => void setImmediate(process.exit),
  // Hundreds of calls of malloc, and little else.
  '/native': () =>
    zlib.gzipSync(
      new Intl.DateTimeFormat('de', { dateStyle: 'full' }).format(new Date()) +
        crypto.createHash('sha256').update(crypto.randomBytes(64)).digest('hex'),
    ),
};

shop.removeAllListeners('request').on('request', (request, response) => {
  if (routes[request.url]) response.end(routes[request.url]());
  else render(request, response);
});
shop.listen(0, '127.0.0.1', () => console.log(`port ${shop.address().port}`));
