# From the repository's root: docker build --file deploy/Dockerfile --tag stoker .
ARG BASE=python:3.11-slim-bookworm

FROM $BASE AS build
COPY constraints.txt /source/
RUN python -m venv /opt/stoker \
    && /opt/stoker/bin/pip install --no-cache-dir --constraint /source/constraints.txt uv
COPY . /source
# The wheel's build fetches Node, and builds the board.
RUN /opt/stoker/bin/uv pip install --python /opt/stoker/bin/python --no-cache --compile-bytecode \
    --constraints /source/constraints.txt /source

FROM $BASE
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git git-lfs openssh-client tini \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --gid 1000 stoker \
    && useradd --uid 1000 --gid 1000 --home-dir /var/lib/stoker --no-create-home stoker \
    && install --directory --owner 1000 --group 1000 --mode 0700 /var/lib/stoker
COPY --from=build /opt/stoker /opt/stoker

# Sandboxes mount folders of the home and the cache, so the Docker engine must see /var/lib/stoker at this same path.
ENV PATH=/opt/stoker/bin:$PATH \
    STOKER_HOME=/var/lib/stoker/home \
    STOKER_CACHE_DIR=/var/lib/stoker/cache \
    STOKER_HOST=0.0.0.0 \
    STOKER_LOG_FORMAT=json
USER 1000:1000
WORKDIR /var/lib/stoker
VOLUME /var/lib/stoker
EXPOSE 7865
HEALTHCHECK --interval=10s --timeout=10s --start-period=120s \
    CMD ["python", "-c", "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', int(os.environ.get('STOKER_PORT') or 7865)); c.request('GET', '/readyz'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["tini", "--"]
CMD ["stoker", "up"]
