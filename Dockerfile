# An image from which to look into another container's Node process. See docs/containers.md.
#   npm run release
#   docker build -t heapline .
# Its own Node need not be the server's: the release has a binary for each major and C library.
FROM node:24-slim
COPY out/heapline-*.tgz /tmp/
RUN npm install --global --ignore-scripts /tmp/heapline-*.tgz && rm /tmp/heapline-*.tgz
WORKDIR /out
CMD ["bash"]
