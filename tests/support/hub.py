"""A stand-in for the Hugging Face Hub on this computer, for pushing and pulling packs."""

import base64
import hashlib
import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *ignored):
        pass

    def reply(self, body, status=200, **headers):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content_Length": len(data), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    def handle_request(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path, repositories = unquote(urlsplit(self.path).path), self.server.repositories
        if path == "/api/validate-yaml":
            return self.reply({})
        if path == "/api/repos/create":
            name = "{organization}/{name}".format(**json.loads(body))
            repositories.setdefault(name, {})
            return self.reply({"url": f"{self.server.address}/datasets/{name}"})
        match = re.fullmatch(r"(?:/api)?/datasets/([^/]+/[^/]+)(?:/(\w+)/[^/]+/?(.*))?", path)
        if not match or match[1] not in repositories:
            return self.reply({"error": "Repository not found"}, 404, X_Error_Code="RepoNotFound")
        name, action, file = match.groups()
        files = repositories[name]
        commit = hashlib.sha1(repr(files).encode()).hexdigest()
        if action == "resolve":
            return self.reply(
                files[file], ETag=hashlib.sha1(files[file]).hexdigest(), X_Repo_Commit=commit
            )
        if action == "tree":
            return self.reply([{"type": "file", "path": it, "size": 0, "oid": "0"} for it in files])
        if action == "preupload":
            asked = json.loads(body)["files"]
            return self.reply(
                {
                    "files": [
                        {"path": it["path"], "uploadMode": "regular", "shouldIgnore": False}
                        for it in asked
                    ]
                }
            )
        if action == "commit":
            for entry in map(json.loads, body.splitlines()):
                if entry["key"] == "file":
                    files[entry["value"]["path"]] = base64.b64decode(entry["value"]["content"])
                elif entry["key"] == "deletedFile":
                    del files[entry["value"]["path"]]
            return self.reply(
                {
                    "commitUrl": f"{self.server.address}/datasets/{name}/commit/{commit}",
                    "commitOid": commit,
                }
            )
        siblings = [{"rfilename": it, "size": len(data)} for it, data in files.items()]
        return self.reply({"id": name, "sha": commit, "siblings": siblings})

    do_GET = do_HEAD = do_POST = handle_request


@contextmanager
def running():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.repositories, server.address = {}, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
