# The studio, its workers, Postgres and Redis. See "Docker Compose" in docs/deployment.md.
name: penstock

x-penstock: &penstock
  build: .
  init: true
  environment:
    DATABASE_URL: postgres://penstock:${POSTGRES_PASSWORD:?set it in .env to the output of openssl rand -hex 32}@postgres:5432/penstock
    REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env to the output of openssl rand -hex 32}@redis:6379
    PENSTOCK_SECRET_KEY: ${PENSTOCK_SECRET_KEY:?set it in .env to the output of openssl rand -hex 32}
    PENSTOCK_METRICS_TOKEN: ${PENSTOCK_METRICS_TOKEN:-}
  volumes:
    - files:/files

services:
  web:
    <<: *penstock
    command: [start, --host, 0.0.0.0]
    ports:
      - ${PENSTOCK_LISTEN:-127.0.0.1:3000}:3000
    restart: unless-stopped
    stop_grace_period: 30s
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:3000/api/health').then(({ ok }) => process.exit(ok ? 0 : 1))"]
      interval: 10s
      start_period: 3m
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }

  worker:
    <<: *penstock
    command: [worker]
    deploy:
      replicas: 2
    # Stopping a worker drains it.
    stop_signal: SIGUSR2
    stop_grace_period: 30m
    restart: unless-stopped
    depends_on:
      web: { condition: service_healthy }

  postgres:
    image: postgres:18
    # Every worker holds connections of its own.
    command: [postgres, -c, max_connections=500]
    environment:
      POSTGRES_USER: penstock
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes:
      - postgres:/var/lib/postgresql
    restart: unless-stopped
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, penstock]
      interval: 5s
      start_period: 1m

  # It only wakes workers, so it keeps nothing on disk.
  redis:
    image: redis:8
    command: [redis-server, --save, '', --requirepass, '${REDIS_PASSWORD:?}']
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?}
    restart: unless-stopped
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  files:
  postgres:
