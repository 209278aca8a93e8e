# docker compose -f docker/compose.yaml -f docker/compose.cuda.yaml up --build
# The host needs an NVIDIA driver and the NVIDIA Container Toolkit.
services:
  graphask:
    image: graphask:cuda
    build:
      args:
        VARIANT: cuda
    environment:
      - GRAPHASK_DEVICE=cuda
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]
