# What would a vendor's figures for a faster KV tier have to mean? It reports, for Qwen3-Coder-480B in fp8 on
# 8 MI308X with long contexts recovered cold at concurrency 8 and 16: 29% and 40% more throughput, median TTFT
# 26-32% lower (10.17-35.73 s down to 7.53-26.35 s), and 8.6 to 20 times the speed of recomputing.
#
# This is no validation. Every value marked `assumed` was not published, and the lengths and bandwidths were
# chosen to come near those figures. Read the cost per million tokens. The vendor's highest TTFTs are not
# reproduced, and the gain over recomputing grows with the context, which the vendor did not state.
duration: 12h

catalog:
  accelerators:
    mi308x: {link: 300GB/s, link_peers: 7}  # assumed

workloads:
  documents:
    # Assumed to have a scale for each channel: vLLM could not split blocks of 128 eight ways.
    model: {name: qwen3-coder-480b-a35b, block_scaled: false}
    arrivals: {process: closed, clients: 8}
    shared_prefix: {tokens: 32768, variants: 4, in_turn: true}  # assumed
    input_tokens: 64  # assumed
    output_tokens: 128  # assumed

defaults:
  instance: {accelerator: mi308x, gpus: 8, price: 12/h}  # the price is assumed
  # Cold: no context is found in GPU memory.
  engine: {tensor_parallel: 8, precision: fp8, enable_prefix_caching: false, max_num_batched_tokens: 8192}
  scaling: {policy: fixed, replicas: 1}

strategies:
  recompute: {}
  slower-tier:
    kv_tiers: {nvme: {capacity: 2TB, bandwidth: 6.8GB/s}, load: always, blocking: true}  # assumed
  faster-tier:
    kv_tiers: {nvme: {capacity: 2TB, bandwidth: 9.8GB/s}, load: always, blocking: true}  # assumed

sweep:
  workloads.documents.arrivals.clients: [8, 16]
