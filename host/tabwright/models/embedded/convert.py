"""SmolLM's published weights as a GGUF file, a few rows at a time and without PyTorch."""

import json
import math
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Kind
from numpy.typing import NDArray

from tabwright.errors import TabwrightError
from tabwright.models.embedded.quantise import can_write_k, quantise
from tabwright.phrases import phrase

# By `model_type`: llama.cpp's architecture, and its name for the rule that splits text before tokenising.
FAMILY = {"llama": (gguf.MODEL_ARCH.LLAMA, "smollm"), "smollm3": (gguf.MODEL_ARCH.SMOLLM3, "smaug-bpe")}
FOUR_BITS_FROM = 10**9  # parameters; smaller models lose too much below eight bits
VALUES_AT_ONCE = 2**17  # few enough to stay in the processor's cache


@dataclass(frozen=True)
class Tensor:
    name: str
    file: Path
    offset: int
    shape: tuple[int, ...]

    def values(self, rotary_heads: int | None) -> Iterator[NDArray[np.float32]]:
        bits: NDArray[np.uint16] = np.fromfile(self.file, "<u2", math.prod(self.shape), offset=self.offset)
        if rotary_heads:  # llama.cpp rotates neighbouring rows, where the published layout pairs a head's halves
            bits = bits.reshape(rotary_heads, 2, -1, self.shape[-1]).swapaxes(1, 2)
        rows = bits.reshape(-1, self.shape[-1])
        step = max(VALUES_AT_ONCE // self.shape[-1], 1)
        for start in range(0, len(rows), step):
            yield (rows[start : start + step].astype(np.uint32) << 16).view(np.float32)  # from bfloat16


def convert(files: dict[str, Path], target: Path, progress: Callable[[float], None]) -> None:
    progress(0)
    config = json.loads(files["config.json"].read_bytes())
    if config["model_type"] not in FAMILY:
        raise _unsupported(config["model_type"])
    architecture, splitting = FAMILY[config["model_type"]]
    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[architecture])
    _add_shape(writer, config)
    _add_vocabulary(writer, config, json.loads(files["tokenizer.json"].read_bytes()), splitting)

    tensors = [one for name, path in files.items() if name.endswith(".safetensors") for one in _tensors(path)]
    total = sum(math.prod(tensor.shape) for tensor in tensors)
    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    kinds = [_kind(tensor, total) for tensor in tensors]
    for tensor, kind in zip(tensors, kinds, strict=True):
        if not (name := names.get_name(tensor.name, try_suffixes=[".weight"])):
            raise _unsupported(tensor.name)
        size = math.prod(gguf.quant_shape_to_byte_shape(tensor.shape, kind))
        writer.add_tensor_info(name, tensor.shape, np.dtype(np.float32), size, kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()

    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    done = 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for tensor, kind in zip(tensors, kinds, strict=True):
            pieces = tensor.values(heads.get(tensor.name.split(".")[-2]))
            writer.write_tensor_data(np.concatenate(list(pool.map(quantise, pieces, repeat(kind)))))
            progress((done := done + math.prod(tensor.shape)) / total)
    writer.close()


def _kind(tensor: Tensor, parameters: int) -> Kind:
    if len(tensor.shape) == 1:
        return Kind.F32
    if parameters < FOUR_BITS_FROM:
        return Kind.Q8_0
    is_in_layer = ".layers." in tensor.name
    if not can_write_k(tensor.shape[-1]):
        return Kind.Q4_0 if is_in_layer else Kind.Q8_0
    # Q4_K has the size of Q4_0, and is closer to the weights. The values' matrix is small, and loses most in four bits.
    return Kind.Q4_K if is_in_layer and ".v_proj." not in tensor.name else Kind.Q6_K


def _tensors(path: Path) -> Iterator[Tensor]:
    with path.open("rb") as file:
        length = int.from_bytes(file.read(8), "little")
        header = json.loads(file.read(length))
    header.pop("__metadata__", None)
    for name, entry in header.items():
        if entry["dtype"] != "BF16":
            raise _unsupported(f"dtype {entry['dtype']}")
        yield Tensor(name, path, 8 + length + entry["data_offsets"][0], tuple(entry["shape"]))


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    if config.get("rope_scaling"):
        raise _unsupported("rope_scaling")
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])


def _add_vocabulary(writer: gguf.GGUFWriter, config: dict[str, Any], tokenizer: dict[str, Any], splitting: str) -> None:
    known = {index: (text, gguf.TokenType.NORMAL) for text, index in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        known[added["id"]] = (added["content"], kind)
    tokens = [known.get(index, (f"[PAD{index}]", gguf.TokenType.UNUSED)) for index in range(config["vocab_size"])]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(splitting)
    writer.add_token_list([text for text, _ in tokens])
    writer.add_token_types([kind for _, kind in tokens])
    writer.add_token_merges(
        [pair if isinstance(pair, str) else " ".join(pair) for pair in tokenizer["model"]["merges"]]
    )
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def _unsupported(what: str) -> TabwrightError:
    return TabwrightError("model_name", phrase("model_not_convertible", feature=what))
