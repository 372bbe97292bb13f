"""Downloads Granite 3.3 2B Instruct and saves it as an 8-bit GGUF file.

    pip install gguf huggingface_hub
    python3 make_granite.py OUT.gguf

llama.cpp's own converter needs its sources and PyTorch; this needs neither.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import hf_hub_download

REPOSITORY = "ibm-granite/granite-3.3-2b-instruct"
QUANTIZATION = gguf.GGMLQuantizationType.Q8_0


def download(name: str) -> Path:
    return Path(hf_hub_download(REPOSITORY, name))


def download_json(name: str) -> dict:
    return json.loads(download(name).read_bytes())


def add_shape(writer: gguf.GGUFWriter, config: dict) -> None:
    heads = config["num_attention_heads"]
    writer.add_name(REPOSITORY)
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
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
    writer.add_attention_scale(config["attention_multiplier"])
    writer.add_embedding_scale(config["embedding_multiplier"])
    writer.add_residual_scale(config["residual_multiplier"])
    writer.add_logit_scale(config["logits_scaling"])


def add_tokenizer(writer: gguf.GGUFWriter, config: dict) -> None:
    tokenizer = download_json("tokenizer.json")
    added = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    vocabulary = tokenizer["model"]["vocab"] | added
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("refact")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [
            gguf.TokenType.CONTROL if token in added else gguf.TokenType.NORMAL
            for token in tokens
        ]
    )
    writer.add_token_merges([" ".join(pair) for pair in tokenizer["model"]["merges"]])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(download_json("tokenizer_config.json")["chat_template"])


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
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.GRANITE, layers)
    for source, weights in all_tensors():
        name = names.get_name(source, try_suffixes=(".weight",))
        if "q_proj" in source:
            weights = interleave(weights, config["num_attention_heads"])
        if "k_proj" in source:
            weights = interleave(weights, config["num_key_value_heads"])
        if weights.ndim == 1:
            writer.add_tensor(name, weights)
        else:
            packed = gguf.quantize(weights, QUANTIZATION)
            writer.add_tensor(name, packed, raw_dtype=QUANTIZATION)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    config = download_json("config.json")
    writer = gguf.GGUFWriter(sys.argv[1], "granite")
    add_shape(writer, config)
    add_tokenizer(writer, config)
    add_weights(writer, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main()
