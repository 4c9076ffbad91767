"""Takes the arguments of `vllm serve`, and answers with its model's name. It notes each start in $STARTS."""

import argparse
import json
import os
import sys
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingUnixStreamServer

parser = argparse.ArgumentParser()
for argument in ("command", "model", "--uds", "--generation-config", "--max-model-len"):
    parser.add_argument(argument)
options = parser.parse_args()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send(200 if self.path == "/health" else 404, {})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if body["messages"][-1]["content"] == "crash":
            print("EngineDeadError", flush=True)
            os._exit(1)
        self.send(200, {"choices": [{"message": {"content": options.model}, "finish_reason": "stop"}]})

    def log_message(self, *_):
        pass

    def send(self, status, body):
        self.send_response(status)
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


with open(os.environ["STARTS"], "a") as starts:  # noqa: PTH123
    gpus = os.environ.get("CUDA_VISIBLE_DEVICES")
    print(json.dumps({**vars(options), "pid": os.getpid(), "gpus": gpus, "env": list(os.environ)}), file=starts)
if options.model == "too-big":
    sys.exit("torch.OutOfMemoryError: CUDA out of memory")
ThreadingUnixStreamServer.request_queue_size = 64
ThreadingUnixStreamServer(options.uds, Handler).serve_forever()
