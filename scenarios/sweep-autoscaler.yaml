# Which replica shape and autoscaler settings serve a working day for least, at today's traffic and at twice that?
# One GPU cannot hold the model, so those variants are recorded as unable to work, and the rest go on.
duration: 26h
burn_in: 2h
interval: 30m
replications: 3

workloads:
  chat:
    model: llama-3.3-70b
    arrivals: {process: poisson, rate: 0.5/s, daily: [0.2, 0.2, 1, 2, 2, 1.6, 0.7, 0.3]}
    input_tokens: {distribution: lognormal, mean: 4000, sigma: 0.5}
    output_tokens: {distribution: lognormal, mean: 400, sigma: 0.5}
    sla: {ttft: 2s, tpot: 50ms, target: 99%}

defaults:
  instance: {accelerator: h100-sxm, gpus: 2, price: 7/h}
  engine: {precision: fp8, kv_precision: fp8, max_model_len: 32768}

strategies:
  fixed:
    scaling: {policy: fixed}
  autoscaled:
    scaling: {policy: knative, min: 1, max: 8}

sweep:
  workloads.chat.arrivals.rate: [1/s, 2/s]
  together:
    defaults.engine.tensor_parallel: [1, 2]
    defaults.instance.gpus: [1, 2]
    defaults.instance.price: [3.5/h, 7/h]
  strategies.fixed.scaling.replicas: {from: 1, to: 3, step: 1}
  strategies.autoscaled.scaling.target: {from: 10, to: 40, factor: 2}
