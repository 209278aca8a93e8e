# docker compose -f docker/compose.yaml up --build
# The first start prints an API key, unless GRAPHASK_API_KEY is set.
name: graphask

services:
  graphask:
    image: graphask
    build:
      context: ..
    ports:
      - "127.0.0.1:8000:8000"
    environment:
      - GRAPHASK_API_KEY
    volumes:
      - data:/data
      - models:/models
    init: true
    restart: unless-stopped
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  data:
  models:
