# A team's site. Copy example.env to .env, fill it in, and run: docker compose up --detach
name: partdb

x-partdb: &partdb
  build:
    context: ..
    dockerfile: docker/Dockerfile
  init: true
  restart: unless-stopped
  environment:
    DATABASE_URL: postgres://partdb:${POSTGRES_PASSWORD:?Set it in .env}@postgres/partdb
    REDIS_URL: redis://redis:6379/0
    PARTDB_SECRET_KEY: ${PARTDB_SECRET_KEY:?Set it in .env}
    PARTDB_HOSTS: ${PARTDB_HOSTS:?Set it in .env}
    PARTDB_HTTPS: ${PARTDB_HTTPS:-yes}
    PARTDB_PROXY: ${PARTDB_PROXY:-}
    PARTDB_PUBLIC: ${PARTDB_PUBLIC:-no}
  volumes:
    - files:/data
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

x-check: &check
  interval: 30s
  timeout: 20s
  start_period: 60s

services:
  migrate:
    <<: *partdb
    command: [init, --empty, --no-train]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}

  web:
    <<: *partdb
    command: [serve, --only, web, --host, 0.0.0.0, --web-processes, "2"]
    # For the reverse proxy on this machine, which must end HTTPS and set X-Forwarded-Proto and X-Forwarded-For.
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      <<: *check
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/health/')"]

  worker:
    <<: *partdb
    command: [serve, --only, workers]
    healthcheck:
      <<: *check
      test: [CMD, partdb, health, imports, jobs, core, models]

  timer:
    <<: *partdb
    command: [serve, --only, timer]
    healthcheck:
      <<: *check
      test: [CMD, partdb, health, timer]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: partdb
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=partdb]
      interval: 5s
      retries: 12

  # Messages only wake workers, so Redis keeps nothing.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  database:
  files:
