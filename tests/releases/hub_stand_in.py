"""A loopback stand-in for the parts of the Hugging Face Hub's HTTP API that `huggingface_hub` uses here."""

import base64
import hashlib
import json
import re
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import yaml

TOKEN = "stand-in-token"


@dataclass
class Repository:
    private: bool = False
    commits: dict = field(default_factory=dict)
    refs: dict = field(default_factory=dict)

    def commit(self, files, branch="main"):
        sha = hashlib.sha1(str(len(self.commits)).encode()).hexdigest()
        self.commits[sha] = self.commits.get(self.refs.get(branch), {}) | files
        self.refs[branch] = sha
        return sha

    def files(self, revision="main"):
        return self.commits[self.refs.get(revision, revision)]


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repositories = {}

    def add(self, name, files, *, private=False):
        self.repositories[name] = repository = Repository(private)
        repository.commit(files)
        return repository


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = unquote(urlsplit(self.path).path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        authorised = self.headers.get("Authorization") == f"Bearer {TOKEN}"
        if path == "/api/validate-yaml":
            return self._send({})
        if self.command == "POST" and not authorised:
            return self._send({"error": "Invalid username or password."}, 401)
        if path == "/api/repos/create":
            return self._create(json.loads(body))
        parts = re.fullmatch(r"(?:/api)?/datasets/([^/]+/[^/]+)(?:/(\w+)(?:/([^/]+)(?:/(.+))?)?)?", path)
        repository = self.server.repositories.get(parts[1]) if parts else None
        if repository is None or (repository.private and not authorised):
            return self._send({}, 404, {"X-Error-Code": "RepoNotFound"})
        if parts[2] == "branch":
            repository.refs.setdefault(parts[3], repository.refs["main"])
            return self._send({})
        sha = repository.refs.get(parts[3] or "main", parts[3])
        if sha not in repository.commits:
            return self._send({}, 404, {"X-Error-Code": "RevisionNotFound"})
        return getattr(self, f"_{parts[2] or 'revision'}")(repository, sha, parts, body)

    do_POST = do_HEAD = do_GET

    def _create(self, request):
        name = f"{request['organization']}/{request['name']}"
        exists = name in self.server.repositories
        if not exists:
            self.server.add(name, {}, private=request.get("visibility") == "private" or bool(request.get("private")))
        self._send({"url": f"{self.server.url}/datasets/{name}"}, 409 if exists else 200)

    def _revision(self, repository, sha, parts, body):
        files = repository.files(sha)
        card = yaml.safe_load(files["README.md"].decode().split("---\n")[1]) if "README.md" in files else None
        siblings = [{"rfilename": name, "size": len(data)} for name, data in files.items()]
        self._send({"id": parts[1], "sha": sha, "private": repository.private, "cardData": card, "siblings": siblings})

    def _resolve(self, repository, sha, parts, body):
        if (data := repository.files(sha).get(parts[4])) is None:
            return self._send({}, 404, {"X-Error-Code": "EntryNotFound"})
        return self._send(data, 200, {"X-Repo-Commit": sha, "ETag": f'"{hashlib.sha1(data).hexdigest()}"'})

    def _refs(self, repository, sha, parts, body):
        tags = [
            {"name": name, "ref": name, "targetCommit": at} for name, at in repository.refs.items() if name != "main"
        ]
        self._send({"branches": [], "converts": [], "tags": tags})

    def _preupload(self, repository, sha, parts, body):
        modes = {"uploadMode": "regular", "shouldIgnore": False}
        self._send({"files": [{"path": file["path"], **modes} for file in json.loads(body)["files"]]})

    def _commit(self, repository, sha, parts, body):
        added = [line["value"] for line in map(json.loads, body.splitlines()) if line["key"] == "file"]
        sha = repository.commit({file["path"]: base64.b64decode(file["content"]) for file in added}, parts[3])
        self._send({"commitOid": sha, "commitUrl": f"{self.server.url}/datasets/{parts[1]}/commit/{sha}"})

    def _tag(self, repository, sha, parts, body):
        tag = json.loads(body)["tag"]
        exists = tag in repository.refs
        repository.refs.setdefault(tag, sha)
        self._send({}, 409 if exists else 200)

    def _send(self, value, status=200, headers=None):
        data = value if isinstance(value, bytes) else json.dumps(value).encode()
        self.send_response(status)
        for name, text in {"Content-Length": len(data), **(headers or {})}.items():
            self.send_header(name, str(text))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    def log_message(self, *_):
        pass
