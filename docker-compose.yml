# A team server: `docker compose up`, which prints how to make the first owner.
# See docs/teams.md. The variables can also stand in a file named .env, beside this one.
services:
  recollate:
    build: .
    command: recollate serve --team --host 0.0.0.0 --port ${RECOLLATE_PORT:-8765}
    user: ${RECOLLATE_USER:-1000:1000}
    ports:
      # For a TLS proxy on this machine. The same port on both sides, since links name it.
      - 127.0.0.1:${RECOLLATE_PORT:-8765}:${RECOLLATE_PORT:-8765}
    environment:
      HEALTH_PORT: ${RECOLLATE_PORT:-8765}
      RECOLLATE_COMMAND: docker compose exec recollate recollate
      RECOLLATE_TEAM: "1" # for the commands that run beside the server, too
      RECOLLATE_URL: ${RECOLLATE_URL:-}
      # Docker's own networks, from which that proxy comes. Narrow this if you open the port.
      RECOLLATE_TRUSTED_PROXIES: ${RECOLLATE_TRUSTED_PROXIES:-172.16.0.0/12,192.168.0.0/16}
      RECOLLATE_ALLOWED_HOSTS: ${RECOLLATE_ALLOWED_HOSTS:-}
      RECOLLATE_TIDY_KEY: ${RECOLLATE_TIDY_KEY:-}
      # RECOLLATE_ROOTS: /checkouts/{workspace}
    volumes:
      - team-data:/data
      # For checkouts whose memory is committed, turn on this line and RECOLLATE_ROOTS. The first
      # workspace's lie in /srv/checkouts/default, and must belong to RECOLLATE_USER.
      # - /srv/checkouts:/checkouts
    init: true
    restart: unless-stopped
    stop_grace_period: 30s
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    logging:
      driver: local # it rotates, which the default does not

volumes:
  team-data:
