'use strict';
// heapline hunt --url 'http://127.0.0.1:3000/product/{{i}}' -- node examples/react-ssr/server.js [--fixed]
const { createShop } = require('./shop.js');

createShop({ fixed: process.argv.includes('--fixed') }).listen(
  process.env.PORT ?? 3000,
  '127.0.0.1',
);
