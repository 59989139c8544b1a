FROM node:24-bookworm-slim AS build
WORKDIR /app
COPY . .
RUN npm run build && rm -rf dist/.compile-cache apps/web/.next

FROM node:24-bookworm-slim
COPY --from=build /app /app
RUN install -d -o node -g node /data /files
# The last two are what `penstock start` gives its own worker.
ENV PENSTOCK_ROOT=/app \
    PENSTOCK_DATA_DIR=/data \
    PENSTOCK_FILE_ROOTS=/files \
    MALLOC_ARENA_MAX=1 \
    UV_THREADPOOL_SIZE=16
USER node
WORKDIR /app
EXPOSE 3000
# Without the launcher, which would try to rebuild if the image's layers changed any file's time.
ENTRYPOINT ["node", "/app/dist/main.js"]
CMD ["start", "--host", "0.0.0.0"]
