#!/usr/bin/env python3
"""The image's health check: succeeds once the server can answer questions."""

import os
import sys
from http.client import HTTPConnection

connection = HTTPConnection("127.0.0.1", int(os.environ["GRAPHASK_PORT"]), timeout=5)
try:
    connection.request("GET", "/ready")
    reply = connection.getresponse()
except OSError as error:
    sys.exit(str(error))
sys.exit(0 if reply.status == 200 else reply.read().decode())
