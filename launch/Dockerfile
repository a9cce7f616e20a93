# From the repository's root: docker build -f launch/Dockerfile -t REGISTRY/ebench:TAG .
# For nodes that serve models: --build-arg EXTRAS=cluster,vllm
FROM python:3.12-bookworm
ARG EXTRAS=cluster
ENV RAY_USAGE_STATS_ENABLED=0

COPY . /opt/ebench
RUN pip install --no-cache-dir "/opt/ebench[${EXTRAS}]" \
    && useradd --create-home --uid 1000 ebench

USER 1000
WORKDIR /home/ebench
CMD ["ebench", "--help"]
