"""Writes a llama model of random weights, so that llama-server can be tried without a download.

    python3 tiny_model.py tiny.gguf
    python3 tiny_model.py slow.gguf --width 512 --layers 8

It needs the packages gguf and numpy. The model answers with random letters.
Its size, and the work for each token, grow with the layers and with the square of the width.
"""

import argparse
import math
from pathlib import Path

import gguf
import numpy as np

DEFAULT_WIDTH = 64
HEADS = 4
# Rotary embeddings turn pairs of a head's dimensions.
WIDTH_STEP = 2 * HEADS

TOKENS = ["<unk>", "<s>", "</s>"] + [f"<0x{byte:02X}>" for byte in range(256)]
TOKEN_TYPES = [gguf.TokenType.UNKNOWN] + [gguf.TokenType.CONTROL] * 2 + [gguf.TokenType.BYTE] * 256


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path, help="the GGUF file to write")
    parser.add_argument("--width", type=int, default=DEFAULT_WIDTH, help="the length of a token's embedding (default %(default)s)")
    parser.add_argument("--layers", type=int, default=2, help="the number of layers (default %(default)s)")
    options = parser.parse_args()

    if options.width < 1 or options.width % WIDTH_STEP:
        parser.error(f"--width must be a positive multiple of {WIDTH_STEP}")
    if options.layers < 1:
        parser.error("--layers must be at least 1")
    return options


def describe(model: gguf.GGUFWriter, width: int, hidden: int, layers: int) -> None:
    model.add_context_length(4096)
    model.add_embedding_length(width)
    model.add_block_count(layers)
    model.add_feed_forward_length(hidden)
    model.add_head_count(HEADS)
    model.add_head_count_kv(HEADS)
    model.add_layer_norm_rms_eps(1e-5)
    model.add_tokenizer_model("llama")
    model.add_token_list(TOKENS)
    model.add_token_scores([0.0] * len(TOKENS))
    model.add_token_types(TOKEN_TYPES)


def add_weights(model: gguf.GGUFWriter, width: int, hidden: int, layers: int) -> None:
    random = np.random.default_rng(1)
    # A wider model adds up more noise, which must not drown the vote below.
    spread = 0.02 * math.sqrt(DEFAULT_WIDTH / width)

    def noise(*shape: int) -> np.ndarray:
        return random.normal(0, spread, shape).astype(np.float32)

    # One dimension is large for every token and votes for letters, so the output is valid UTF-8.
    embedding = noise(len(TOKENS), width)
    embedding[:, 0] = 5
    output = noise(len(TOKENS), width)
    output[3 + ord("a") : 4 + ord("z"), 0] = 5
    model.add_tensor("token_embd.weight", embedding)
    model.add_tensor("output.weight", output)
    model.add_tensor("output_norm.weight", np.ones(width, np.float32))

    for layer in range(layers):
        for name in ("attn_norm", "ffn_norm"):
            model.add_tensor(f"blk.{layer}.{name}.weight", np.ones(width, np.float32))
        for name in ("attn_q", "attn_k", "attn_v", "attn_output"):
            model.add_tensor(f"blk.{layer}.{name}.weight", noise(width, width))
        for name in ("ffn_gate", "ffn_up"):
            model.add_tensor(f"blk.{layer}.{name}.weight", noise(hidden, width))
        model.add_tensor(f"blk.{layer}.ffn_down.weight", noise(width, hidden))


def main() -> None:
    options = parse_arguments()
    hidden = 2 * options.width

    model = gguf.GGUFWriter(options.file, "llama")
    describe(model, options.width, hidden, options.layers)
    add_weights(model, options.width, hidden, options.layers)

    model.write_header_to_file()
    model.write_kv_data_to_file()
    model.write_tensors_to_file()
    model.close()


if __name__ == "__main__":
    main()
