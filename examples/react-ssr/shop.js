'use strict';
// A shop's product page, rendered on the server with React.
//
// The leak: PriceTag subscribes to exchange rates while it renders. In a browser the component
// would unsubscribe when it unmounts, but on a server nothing ever unmounts.
// The fix: subscribe in an effect, which a server never runs.
process.env.NODE_ENV ??= 'production';
const http = require('node:http');
const { createElement: h, useEffect, useState } = require('react');
const { renderToString } = require('react-dom/server');

const exchangeRates = {
  rate: 1.08,
  subscribers: new Set(),
  subscribe(listener) {
    this.subscribers.add(listener);
    return () => this.subscribers.delete(listener);
  },
};

function loadProduct(id) {
  const reviews = [];
  for (let n = 0; n < 8; n++)
    reviews.push({ stars: 1 + ((id + n) % 5), text: ['Review', n, 'of product', id].join(' ') });
  return { id, name: `Product ${id}`, price: 10 + (id % 90), reviews };
}

function LeakyPriceTag({ product }) {
  const [price, setPrice] = useState(product.price * exchangeRates.rate);
  exchangeRates.subscribe((rate) => setPrice(product.price * rate));
  return h('strong', null, price.toFixed(2));
}

function FixedPriceTag({ product }) {
  const [price, setPrice] = useState(product.price * exchangeRates.rate);
  useEffect(() => exchangeRates.subscribe((rate) => setPrice(product.price * rate)), [product]);
  return h('strong', null, price.toFixed(2));
}

function ProductPage({ product, PriceTag }) {
  const reviews = product.reviews.map((review, key) =>
    h('li', { key }, '★'.repeat(review.stars), ' ', review.text),
  );
  return h(
    'main',
    null,
    h('h1', null, product.name),
    h(PriceTag, { product }),
    h('ul', null, reviews),
  );
}

function createShop({ fixed = false } = {}) {
  const PriceTag = fixed ? FixedPriceTag : LeakyPriceTag;
  return http.createServer(function handleRequest(request, response) {
    const id = /^\/product\/(\d+)/.exec(request.url)?.[1];
    const page = id
      ? h(ProductPage, { product: loadProduct(Number(id)), PriceTag })
      : h('h1', null, 'Shop');
    response.setHeader('content-type', 'text/html; charset=utf-8');
    response.end(`<!doctype html>${renderToString(page)}`);
  });
}

module.exports = { createShop };
