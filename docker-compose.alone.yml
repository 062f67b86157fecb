# One person's console, on that person's own memory files:
#
# export COMPOSE_FILE=docker-compose.alone.yml
# RECOLLATE_USER="$(id -u):$(id -g)" RECOLLATE_CODE=~/code docker compose up --detach
# docker compose exec recollate recollate link
#
# The variables can also stand in a file named .env, beside this one.
services:
  recollate:
    build: .
    command: recollate serve --host 0.0.0.0 --port ${RECOLLATE_PORT:-8765} --no-browser
    # The owner of the memory files, so that agents can still write what Recollate saves.
    user: ${RECOLLATE_USER:-1000:1000}
    ports:
      # The same port on both sides, since sign-in links name it.
      - 127.0.0.1:${RECOLLATE_PORT:-8765}:${RECOLLATE_PORT:-8765}
    environment:
      HOME: ${HOME:?}
      HEALTH_PORT: ${RECOLLATE_PORT:-8765}
      RECOLLATE_HOME: /data
      RECOLLATE_ALLOWED_HOSTS: ${RECOLLATE_ALLOWED_HOSTS:-}
      RECOLLATE_TOKEN: ${RECOLLATE_TOKEN:-}
    volumes:
      - data:/data
      # At the host's own paths, since Claude Code names a project's memory folder after its path.
      # One that is missing is an error: Docker would make it as a folder that root owns.
      - type: bind
        source: ${HOME}/.claude
        target: ${HOME}/.claude
        bind: { create_host_path: false }
      - type: bind
        source: ${HOME}/.claude.json
        target: ${HOME}/.claude.json
        read_only: true
        bind: { create_host_path: false }
      - type: bind
        source: ${RECOLLATE_CODE:-${HOME}/code}
        target: ${RECOLLATE_CODE:-${HOME}/code}
        bind: { create_host_path: false }
    init: true
    restart: unless-stopped
    stop_grace_period: 30s
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  data:
