# 10,000 short runs, each its own variant: an hour of about 50,000 requests.
duration: 1h
interval: 1m

workloads:
  chat:
    model: llama-3.1-8b
    arrivals: {process: poisson, rate: 14/s}
    input_tokens: {distribution: lognormal, mean: 1000, sigma: 0.5}
    output_tokens: {distribution: lognormal, mean: 200, sigma: 0.5}
    sla: {ttft: 1s, tpot: 30ms}

strategies:
  fleet:
    instance: {accelerator: h100-sxm, gpus: 1, price: 2/h}
    scaling: {policy: knative, min: 1, max: 8}

sweep:
  strategies.fleet.scaling.target: {from: 10, to: 109, step: 1}
  strategies.fleet.engine.max_num_seqs: {from: 128, to: 227, step: 1}
