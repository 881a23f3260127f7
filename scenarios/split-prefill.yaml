# Does splitting prefill from decode pay? The lengths are fitted to Azure's conversation trace of 2023, at eight
# times its rate. Splitting buys steady token gaps and not throughput, so it turns on the TPOT limit. Each fleet is the
# cheapest of its kind that was found to meet one of the limits. The search tried unsplit replicas of 2, 4 or 8 GPUs
# with 128 to 8,192 batched tokens, and split ones of 2 GPUs to prefill and 2 or 4 to decode.
duration: 30m

workloads:
  chat:
    model: llama-3.1-70b
    arrivals: {process: poisson, rate: 44/s}
    input_tokens: {distribution: lognormal, mean: 1155, sigma: 0.9}
    output_tokens: {distribution: lognormal, mean: 211, sigma: 0.8}
    sla: {ttft: 2s, tpot: 25ms, target: 99%}

x-two-gpus: &two-gpus {instance: {gpus: 2, price: 6/h}, engine: {tensor_parallel: 2}}

defaults:
  instance: {accelerator: h100-sxm, gpus: 4, price: 12/h}
  engine: {tensor_parallel: 4, precision: fp8, kv_precision: fp8}
  scaling: {policy: fixed}

strategies:
  together-for-latency: {engine: {max_num_batched_tokens: 256}, scaling: {replicas: 7}}
  together-for-throughput: {<<: *two-gpus, scaling: {replicas: 8}}
  split-for-latency:
    deployments:
      - &prefill
        <<: *two-gpus
        name: prefill
        scaling: {replicas: 5}
        kv_transfer: {to: decode, bandwidth: 50GB/s, latency: 1ms}
      - {name: decode, scaling: {replicas: 2}}
  split-for-throughput:
    deployments:
      - *prefill
      - {<<: *two-gpus, name: decode, scaling: {replicas: 3}}

sweep:
  workloads.chat.sla.tpot: [25ms, 80ms]
