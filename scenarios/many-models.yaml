# Six lightly used fine-tunes: a GPU each, a third of a GPU each, or two GPUs that they take turns on? A fraction
# slows every token, and swapping pays with a start whenever a model is not loaded.
duration: 7d

x-rare: &rare
  arrivals: {process: gamma, cv: 6, rate: 0.3/min}
  input_tokens: {distribution: lognormal, mean: 1000, sigma: 0.5}
  output_tokens: {distribution: lognormal, mean: 200, sigma: 0.5}
  sla: {ttft: 2s, target: 99%}
  model: llama-3.1-8b

workloads:
  support: {<<: *rare, arrivals: {process: poisson, rate: 1/s}}
  legal: *rare
  sales: *rare
  search: *rare
  travel: *rare
  billing: *rare

defaults:
  instance: {accelerator: h100-sxm, gpus: 2, price: 6/h}
  engine: {max_model_len: 16384}
  scaling: {policy: fixed, replicas: 1}
  cold_start: {snapshot: {restore: 8s}}  # assumed
  deployments:
    - {name: support, serves: [support]}
    - {name: legal, serves: [legal]}
    - {name: sales, serves: [sales]}
    - {name: search, serves: [search]}
    - {name: travel, serves: [travel]}
    - {name: billing, serves: [billing]}

strategies:
  a-gpu-each:
    shared_nodes: {}
  a-third-each:
    shared_nodes: {}
    engine: {gpu_fraction: 0.333, max_num_seqs: 64}
  swapped:
    shared_nodes: {max: 1, swap: true}
