// heapline hunt --url 'http://127.0.0.1:3000/article/{{i}}' -- node examples/vue-ssr/server.mjs [--fixed]
//
// The leak: each request creates a store that watches the shared `theme`. Outside a component
// nothing stops that watcher, so `theme` keeps every store, and each store its article.
// The fix: create the store in an effect scope, and stop the scope when the response is done.
import http from 'node:http';

process.env.NODE_ENV ??= 'production';
const { createSSRApp, effectScope, h, reactive, ref, watch } = await import('vue');
const { renderToString } = await import('vue/server-renderer');

const isFixed = process.argv.includes('--fixed');
const theme = ref('light');

function createStore(url) {
  const store = reactive({
    title: `Article at ${url}`,
    paragraphs: ['One', 'Two', 'Three'],
    theme: theme.value,
  });
  watch(theme, (value) => (store.theme = value));
  return store;
}

const Article = {
  props: ['store'],
  render: ({ store }) =>
    h('article', { class: store.theme }, [
      h('h1', store.title),
      store.paragraphs.map((text) => h('p', text)),
    ]),
};

async function handleRequest(request, response) {
  const scope = effectScope();
  const store = scope.run(() => createStore(request.url));
  response.end(`<!doctype html>${await renderToString(createSSRApp(Article, { store }))}`);
  if (isFixed) scope.stop();
}

http.createServer(handleRequest).listen(process.env.PORT ?? 3000, '127.0.0.1');
