"""The web server's socket, and the task that serves it."""

import socket

import uvicorn
from fastapi import FastAPI

from counting.errors import InputError
from crowdgauge.config.values import Endpoint
from crowdgauge.tasks import Task


def bind(endpoint: Endpoint) -> socket.socket:
    try:
        return socket.create_server(endpoint, family=socket.AF_INET6 if ":" in endpoint.host else socket.AF_INET)
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise InputError(f'cannot listen on {endpoint}: {cause}; choose another with "listen" or --listen') from error


def web_server_task(app: FastAPI, listener: socket.socket) -> Task:
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False, lifespan="off", proxy_headers=False))

    def stop() -> None:
        server.should_exit = True

    return Task("the web server", lambda: server.run([listener]), interrupt=stop)
