"""Writes a llama model of random weights, so that llama-server can be tried without a download.

    python3 tiny_model.py tiny.gguf

It needs the packages gguf and numpy. The model answers with random letters.
"""

import sys

import gguf
import numpy as np

WIDTH, LAYERS, HIDDEN = 64, 2, 128

tokens = ["<unk>", "<s>", "</s>"] + [f"<0x{byte:02X}>" for byte in range(256)]
kinds = [gguf.TokenType.UNKNOWN] + [gguf.TokenType.CONTROL] * 2 + [gguf.TokenType.BYTE] * 256
random = np.random.default_rng(1)

model = gguf.GGUFWriter(sys.argv[1], "llama")
model.add_context_length(4096)
model.add_embedding_length(WIDTH)
model.add_block_count(LAYERS)
model.add_feed_forward_length(HIDDEN)
model.add_head_count(4)
model.add_head_count_kv(4)
model.add_layer_norm_rms_eps(1e-5)
model.add_tokenizer_model("llama")
model.add_token_list(tokens)
model.add_token_scores([0.0] * len(tokens))
model.add_token_types(kinds)


def noise(*shape: int) -> np.ndarray:
    return random.normal(0, 0.02, shape).astype(np.float32)


# One dimension is large for every token and votes for letters, so the output is valid UTF-8.
embedding, output = noise(len(tokens), WIDTH), noise(len(tokens), WIDTH)
embedding[:, 0] = 5
output[3 + ord("a") : 4 + ord("z"), 0] = 5
model.add_tensor("token_embd.weight", embedding)
model.add_tensor("output.weight", output)
model.add_tensor("output_norm.weight", np.ones(WIDTH, np.float32))
for layer in range(LAYERS):
    for name in ("attn_norm", "ffn_norm"):
        model.add_tensor(f"blk.{layer}.{name}.weight", np.ones(WIDTH, np.float32))
    for name in ("attn_q", "attn_k", "attn_v", "attn_output"):
        model.add_tensor(f"blk.{layer}.{name}.weight", noise(WIDTH, WIDTH))
    for name in ("ffn_gate", "ffn_up"):
        model.add_tensor(f"blk.{layer}.{name}.weight", noise(HIDDEN, WIDTH))
    model.add_tensor(f"blk.{layer}.ffn_down.weight", noise(WIDTH, HIDDEN))

model.write_header_to_file()
model.write_kv_data_to_file()
model.write_tensors_to_file()
model.close()
