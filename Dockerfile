# docker build --build-arg BASE_IMAGE=... --build-arg PIP_INDEX_URL=... --tag rnnserve .
ARG BASE_IMAGE=python:3.12.11-slim-bookworm

FROM ${BASE_IMAGE} AS build
ARG PIP_INDEX_URL
# For the kernels. Where no mirror of Debian can be reached, the image is slower but whole.
RUN command -v g++ || { apt-get update && apt-get install --yes --no-install-recommends g++; } || true
COPY . /opt/source
RUN python3 -m venv /opt/rnnserve \
    && /opt/rnnserve/bin/pip install --no-cache-dir "/opt/source[tracing]"

FROM ${BASE_IMAGE}
COPY --from=build /opt/rnnserve /opt/rnnserve
# A new named volume takes its owner from the image.
RUN install -d -o 10001 -g 10001 /var/lib/rnnserve /srv/models
USER 10001:10001
ENV PATH=/opt/rnnserve/bin:$PATH \
    HOME=/var/lib/rnnserve \
    HF_HOME=/var/lib/rnnserve/huggingface \
    RNNSERVE_HOST=0.0.0.0 \
    RNNSERVE_MODELS=/srv/models
# The image encoder's weights are downloaded into it, at the first start.
VOLUME /var/lib/rnnserve
EXPOSE 50051 8080 9464
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
    CMD ["python", "-m", "rnnserve_server.probe"]
ENTRYPOINT ["rnnserve"]
CMD ["serve"]
