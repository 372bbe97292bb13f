"""Qdrant's REST routes over the local mode of its Python client. Prints its port."""

import json
import warnings
from http.server import BaseHTTPRequestHandler, HTTPServer

from pydantic_core import to_json
from qdrant_client import QdrantClient, models

warnings.simplefilter("ignore")
db = QdrantClient(":memory:")


def fields(model, body):
    """Checks a body against Qdrant's schema, which forbids unknown fields."""
    return {key: value for key, value in model(**body) if value is not None}


def answer(method, name, route, body):
    if not name:
        return db.get_collections()
    if route == "exists":
        return {"exists": db.collection_exists(name)}
    if (method, route) == ("PUT", ""):
        shape = models.CreateCollection(**body)
        return db.create_collection(name, shape.vectors, shape.sparse_vectors)
    if route == "index":
        return db.create_payload_index(name, **fields(models.CreateFieldIndex, body))
    if route == "points/batch":
        return db.batch_update_points(name, models.UpdateOperations(**body).operations)
    if (method, route) == ("POST", "points"):
        return db.retrieve(name, **fields(models.PointRequest, body))
    if route == "points/query":
        return db.query_points(name, **fields(models.QueryRequest, body))
    if route == "points/scroll":
        query = fields(models.ScrollRequest, body)
        points, offset = db.scroll(name, query.pop("filter", None), **query)
        return {"points": points, "next_page_offset": offset}
    raise ValueError(f"No route {method} {route}")


class Handler(BaseHTTPRequestHandler):
    def serve(self):
        name, _, route = self.path.split("?")[0].removeprefix("/collections")[1:].partition("/")
        body = json.loads(self.rfile.read(int(self.headers["content-length"] or 0)) or "{}")
        try:
            status, reply = 200, {"result": answer(self.command, name, route, body)}
        except Exception as error:
            status, reply = 400, {"status": {"error": repr(error)}}
        data = to_json(reply)
        self.send_response(status)
        self.send_header("content-length", str(len(data)))
        self.send_header("connection", "close")
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_PUT = do_POST = serve

    def log_message(self, *_):
        pass


server = HTTPServer(("127.0.0.1", 0), Handler)
print(server.server_port, flush=True)
server.serve_forever()
