# PostgreSQL, the service and two workers. See docs/install.md.
name: freshet

x-settings: &settings
  FRESHET_DB: postgres://freshet@db/freshet
  PGPASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
  FRESHET_CONTACT: ${FRESHET_CONTACT:?set it in deploy/.env, to an address where webmasters can reach you}

x-freshet: &freshet
  build:
    context: ..
    args:
      CHROMIUM: ${CHROMIUM:-}
  restart: unless-stopped
  stop_grace_period: 30s
  volumes:
    # For a folder sink and WARC files, which all processes must share.
    - data:/data
    # - ./freshet.yaml:/data/freshet.yaml:ro
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    db:
      condition: service_healthy

services:
  db:
    image: postgres:15
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: freshet
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    volumes:
      - db:/var/lib/postgresql/data
    healthcheck:
      # By TCP, since the server that first sets up the database answers on the socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=freshet]
      interval: 5s
      retries: 12

  server:
    <<: *freshet
    command: [serve]
    environment:
      <<: *settings
      FRESHET_TOKEN: ${FRESHET_TOKEN:?set it in deploy/.env}
    ports:
      - 127.0.0.1:8420:8420
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:8420/healthz').then((answer) => process.exit(answer.ok ? 0 : 1))"]
      interval: 15s
      start_period: 30s

  worker:
    <<: *freshet
    command: [worker]
    environment: *settings
    deploy:
      replicas: 2

volumes:
  db:
  data:
