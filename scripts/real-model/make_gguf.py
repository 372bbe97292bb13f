"""Downloads a Granite 3 or SmolLM3 model and saves it as a 4-bit GGUF file.

    python3 make_gguf.py REPOSITORY OUT.gguf

llama.cpp's own converter needs its sources and PyTorch; this needs neither.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import hf_hub_download

if len(sys.argv) != 3:
    sys.exit(__doc__)
REPOSITORY, OUT = sys.argv[1:]

# Each architecture's name in llama.cpp's list of pre-tokenizers.
PRE_TOKENIZERS = {"granite": "refact", "smollm3": "smaug-bpe"}


def download(name: str) -> Path:
    return Path(hf_hub_download(REPOSITORY, name))


def download_json(name: str) -> dict:
    return json.loads(download(name).read_bytes())


def add_shape(writer: gguf.GGUFWriter, config: dict) -> None:
    heads = config["num_attention_heads"]
    writer.add_name(REPOSITORY)
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q4_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // heads)
    if config["model_type"] != "granite":
        return
    writer.add_attention_scale(config["attention_multiplier"])
    writer.add_embedding_scale(config["embedding_multiplier"])
    writer.add_residual_scale(config["residual_multiplier"])
    writer.add_logit_scale(config["logits_scaling"])


def add_tokenizer(writer: gguf.GGUFWriter, config: dict) -> None:
    tokenizer = download_json("tokenizer.json")
    added = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    # A server leaves control tokens out of a reply, so <think> must not be one.
    kinds = {
        token["content"]: gguf.TokenType.CONTROL
        if token["special"]
        else gguf.TokenType.USER_DEFINED
        for token in tokenizer["added_tokens"]
    }
    vocabulary = tokenizer["model"]["vocab"] | added
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(PRE_TOKENIZERS[config["model_type"]])
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.get(token, gguf.TokenType.NORMAL) for token in tokens])
    writer.add_token_merges([" ".join(pair) for pair in tokenizer["model"]["merges"]])
    if config["bos_token_id"] is not None:
        writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    template = download_json("tokenizer_config.json").get("chat_template")
    writer.add_chat_template(template or download("chat_template.jinja").read_text("utf-8"))


def read_tensors(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    """Yields bfloat16 safetensors as float32, since NumPy has no bfloat16."""
    data = np.memmap(path, mode="r")
    start = 8 + int.from_bytes(data[:8], "little")
    header = json.loads(bytes(data[8:start]))
    header.pop("__metadata__", None)
    for name, entry in header.items():
        begin, end = entry["data_offsets"]
        halves = data[start + begin : start + end].view(np.uint16)
        floats = (halves.astype(np.uint32) << 16).view(np.float32)
        yield name, floats.reshape(entry["shape"])


def all_tensors() -> Iterator[tuple[str, np.ndarray]]:
    files = download_json("model.safetensors.index.json")["weight_map"].values()
    for name in sorted(set(files)):
        yield from read_tensors(download(name))


def interleave(weights: np.ndarray, heads: int) -> np.ndarray:
    """Transformers rotates the halves of a head; llama.cpp, neighbouring rows."""
    halves = weights.reshape(heads, 2, -1, weights.shape[1])
    return halves.swapaxes(1, 2).reshape(weights.shape)


def add_weights(writer: gguf.GGUFWriter, config: dict) -> None:
    layers = config["num_hidden_layers"]
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH[config["model_type"].upper()], layers)
    for source, weights in all_tensors():
        name = names.get_name(source, try_suffixes=(".weight",))
        if "q_proj" in source:
            weights = interleave(weights, config["num_attention_heads"])
        if "k_proj" in source:
            weights = interleave(weights, config["num_key_value_heads"])
        if weights.ndim == 1:
            writer.add_tensor(name, weights)
        else:
            # The embeddings are also the output layer, which suffers most at 4 bits.
            types = gguf.GGMLQuantizationType
            kind = types.Q8_0 if name == "token_embd.weight" else types.Q4_0
            writer.add_tensor(name, gguf.quantize(weights, kind), raw_dtype=kind)


def main() -> None:
    config = download_json("config.json")
    writer = gguf.GGUFWriter(OUT, config["model_type"])
    add_shape(writer, config)
    add_tokenizer(writer, config)
    add_weights(writer, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main()
