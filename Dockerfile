FROM python:3.13-slim AS build
COPY . /src
RUN python -m venv /opt/recollate \
    && /opt/recollate/bin/pip install --no-cache-dir /src

FROM python:3.13-slim
# git dates memories, and tells which of them a repository tracks.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends git \
    && rm -rf /var/lib/apt/lists/*
# /data is open like /tmp, since the container runs as whoever owns the memory files.
# Recollate keeps the workspaces inside it private.
RUN useradd --uid 1000 --home-dir /memory --create-home recollate \
    && install --directory --mode 1777 /data
COPY --from=build /opt/recollate /opt/recollate

ENV PATH=/opt/recollate/bin:$PATH \
    HOME=/memory \
    RECOLLATE_HOME=/data \
    PYTHONUNBUFFERED=1
USER 1000:1000
VOLUME ["/data", "/memory"]
EXPOSE 8765

# Set HEALTH_PORT along with any other --port.
HEALTHCHECK --interval=30s --timeout=5s --start-period=20s CMD ["python", "-c", \
    "import http.client, os, sys; c = http.client.HTTPConnection('127.0.0.1', int(os.getenv('HEALTH_PORT', 8765))); c.request('GET', '/healthz'); sys.exit(c.getresponse().status != 200)"]
CMD ["recollate", "serve", "--host", "0.0.0.0", "--port", "8765", "--no-browser"]
