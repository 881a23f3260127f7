# Can a nightly batch and weekly training live on what is reserved for the daytime peak?
duration: 14d

workloads:
  chat:
    model: llama-3.1-8b
    arrivals: {process: poisson, rate: 15/min, daily: [0.5, 0.4, 0.4, 0.8, 2, 3, 3.4, 3.2, 2.8, 2, 1, 0.6]}
    input_tokens: {distribution: lognormal, mean: 1000, sigma: 0.5}
    output_tokens: {distribution: lognormal, mean: 1000, sigma: 0.5}
    sla: {ttft: 2s, tpot: 100ms}
  summaries:
    kind: batch
    every: 1d
    deadline: 23h
    model: llama-3.1-8b
    requests: 100000
    input_tokens: 2000
    output_tokens: 100
  adapter:
    kind: training
    at: 18h
    every: 1w
    window: 2d
    work: 8h
    checkpoint: {size: 2GB, bandwidth: 200MB/s}

defaults:
  instance: aws/g6.xlarge
  engine: {precision: fp8, max_model_len: 16384}
  scaling: {policy: hpa, metric: rps, target: 9/min, min: 1, max: 10}
  commitments: [{kind: reserved, count: 5, term: 1y}]

x-pools: &idle-first [{name: idle, purchase: idle}, {name: fallback}]

strategies:
  jobs-start-at-once:
    jobs: {workers: 12}
  jobs-fill-the-gaps:
    deployments:
      - {name: chat, serves: [chat]}
      - {name: summaries, serves: [summaries], pools: *idle-first, jobs: {workers: 12}}
      - {name: adapter, serves: [adapter], pools: *idle-first}
