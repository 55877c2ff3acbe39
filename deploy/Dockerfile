# From the repository's root:
#   docker build -f deploy/Dockerfile -t crowdgauge:cpu .
#   docker build -f deploy/Dockerfile -t crowdgauge:gpu --target gpu .
# Add --build-arg EXTRAS=train for an image that can retrain.
# Neither TensorRT nor Ray has a build for Python 3.15 yet.

FROM python:3.14-slim-trixie AS cpu-build
WORKDIR /source
COPY . .
ARG EXTRAS=""
RUN python -m venv /opt/crowdgauge && /opt/crowdgauge/bin/pip install --no-cache-dir ".${EXTRAS:+[$EXTRAS]}"

# TensorRT's wheels bring its libraries, and the NVIDIA Container Toolkit brings the driver.
FROM cpu-build AS gpu-build
RUN /opt/crowdgauge/bin/pip install --no-cache-dir ".[tensorrt]"

FROM python:3.14-slim-trixie AS runtime
# A new volume takes the owner of the folder that it covers. /monitoring is for the Compose stack's servers.
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /data --shell /usr/sbin/nologin crowdgauge \
    && install -d -o 10001 -g 10001 /data \
    && install -d -o 65534 -g 65534 /monitoring
ENV PATH=/opt/crowdgauge/bin:$PATH XDG_CACHE_HOME=/data/cache PYTHONUNBUFFERED=1
USER 10001:10001
WORKDIR /data
EXPOSE 8470
HEALTHCHECK --interval=10s --timeout=5s --start-period=2m \
    CMD ["python", "-c", "import urllib.request as u; u.build_opener(u.ProxyHandler({})).open('http://127.0.0.1:8470/healthz')"]
ENTRYPOINT ["crowdgauge"]
CMD ["run", "/site/site.yaml", "--listen", "0.0.0.0:8470"]

FROM runtime AS gpu
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility,video
COPY --from=gpu-build /opt/crowdgauge /opt/crowdgauge

FROM runtime AS cpu
COPY --from=cpu-build /opt/crowdgauge /opt/crowdgauge
