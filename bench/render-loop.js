'use strict';
// A React server render that does little but allocate: the worst case for a heap profiler.
process.env.NODE_ENV ??= 'production';
const { createElement: h } = require('react');
const { renderToString } = require('react-dom/server');

const Row = ({ id }) =>
  h(
    'tr',
    null,
    h('td', null, h('a', { href: `/product/${id}` }, `Product ${id}`)),
    h('td', null, id * 3),
  );
const render = (page) =>
  renderToString(
    h(
      'table',
      null,
      h(
        'tbody',
        null,
        Array.from({ length: 40 }, (_, n) => h(Row, { key: n, id: page + n })),
      ),
    ),
  );

function timeRenders(count) {
  const start = performance.now();
  for (let page = 0; page < count; page++) render(page);
  return performance.now() - start;
}

module.exports = { render, timeRenders };
