# docker build -t graphask .
# docker build -t graphask:cuda --build-arg VARIANT=cuda .
# One base serves both: the CUDA libraries come with the PyTorch and FAISS wheels, the driver from the host.
FROM python:3.11-slim

ARG VARIANT=cpu
ARG TORCH_BUILD
RUN --mount=type=bind,target=/source,rw PIP_NO_CACHE_DIR=1 /source/docker/install.sh "$VARIANT" / 10001

ENV PATH=/opt/graphask/bin:$PATH
ENV GRAPHASK_DATA=/data
ENV GRAPHASK_HOST=0.0.0.0
ENV GRAPHASK_PORT=8000
ENV GRAPHASK_LOG_FORMAT=json
ENV HF_HOME=/models
# The user has no passwd entry, and PyTorch asks for its name and home.
ENV USER=graphask
ENV HOME=/tmp

USER 10001:10001
VOLUME ["/data", "/models"]
EXPOSE 8000
# The first start downloads the models.
HEALTHCHECK --interval=15s --timeout=10s --start-period=10m CMD ["graphask-healthcheck"]
ENTRYPOINT ["graphask"]
CMD ["serve"]
