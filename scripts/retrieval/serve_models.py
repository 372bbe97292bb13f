"""Serves the benchmark's two models at /v1/embeddings and /v1/rerank.

    pip install onnx onnxruntime "tokenizers<1" safetensors huggingface_hub
    python serve_models.py PORT

Both are six-layer BERTs, run in 32-bit floats from their published weights.
"""

import json
import sys
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file
from tokenizers import Tokenizer

LAYERS, HEADS = 6, 12


def encoder(weights):
    nodes, constants = [], []

    def op(kind, *inputs, domain="com.microsoft", outputs=1, **attributes):
        names = []
        for value in inputs:
            if not isinstance(value, str):
                constants.append(numpy_helper.from_array(value, f"c{len(constants)}"))
                value = constants[-1].name
            names.append(value)
        results = [f"n{len(nodes)}.{i}" for i in range(outputs)]
        nodes.append(helper.make_node(kind, names, results, domain=domain, **attributes))
        return results[0]

    def pair(name):
        return weights[f"{name}.weight"], weights[f"{name}.bias"]

    def dense(x, name):
        weight, bias = pair(name)
        return op("MatMul", x, weight.T, domain=""), bias

    def add_and_norm(x, residual, name):
        y, bias = dense(x, f"{name}.dense")
        norm = pair(f"{name}.LayerNorm")
        return op("SkipLayerNormalization", y, residual, *norm, bias, epsilon=1e-12)

    tables = [weights[f"embeddings.{k}_embeddings.weight"] for k in ("word", "position", "token_type")]
    norm = pair("embeddings.LayerNorm")
    x = op("EmbedLayerNormalization", "ids", "types", *tables, *norm, outputs=2, epsilon=1e-12)
    for layer in (f"encoder.layer.{i}" for i in range(LAYERS)):
        matrices, biases = zip(*(pair(f"{layer}.attention.self.{k}") for k in ("query", "key", "value")))
        attended = op("Attention", x, np.concatenate(matrices).T, np.concatenate(biases), num_heads=HEADS)
        x = add_and_norm(attended, x, f"{layer}.attention.output")
        x = add_and_norm(op("BiasGelu", *dense(x, f"{layer}.intermediate.dense")), x, f"{layer}.output")

    inputs = [helper.make_tensor_value_info(n, TensorProto.INT32, [1, "n"]) for n in ("ids", "types")]
    output = helper.make_tensor_value_info(x, TensorProto.FLOAT, None)
    model = helper.make_model(
        helper.make_graph(nodes, "bert", inputs, [output], constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)],
        ir_version=8,
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Requests run side by side instead.
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


class Bert:
    def __init__(self, name, max_tokens):
        stored = load_file(hf_hub_download(name, "model.safetensors"))
        self.weights = {key.removeprefix("bert."): value for key, value in stored.items()}
        self.session = encoder(self.weights)
        self.tokenizer = Tokenizer.from_file(hf_hub_download(name, "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(max_tokens)

    def states(self, *texts):
        tokens = self.tokenizer.encode(*texts)
        feed = {"ids": np.int32([tokens.ids]), "types": np.int32([tokens.type_ids])}
        return self.session.run(None, feed)[0][0]

    def dense(self, name, x):
        return self.weights[f"{name}.weight"] @ x + self.weights[f"{name}.bias"]


embedder = Bert("sentence-transformers/all-MiniLM-L6-v2", 256)
reranker = Bert("cross-encoder/ms-marco-MiniLM-L6-v2", 512)


@cache
def embed(text):
    mean = embedder.states(text).mean(axis=0)
    return (mean / np.linalg.norm(mean)).tolist()


@cache
def relevance(query, text):
    pooled = np.tanh(reranker.dense("pooler.dense", reranker.states(query, text)[0]))
    return reranker.dense("classifier", pooled).item()


def answer(path, body):
    if path.endswith("/embeddings"):
        return {"data": [{"index": i, "embedding": embed(t)} for i, t in enumerate(body["input"])]}
    scores = (relevance(body["query"], text) for text in body["documents"])
    return {"results": [{"index": i, "relevance_score": s} for i, s in enumerate(scores)]}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        reply = json.dumps(answer(self.path, body)).encode()
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *_):
        pass


ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
