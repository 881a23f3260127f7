# Five million requests on eight replicas: the work of bare_loop.c, which tools/bench compares with.
duration: 62500s

workloads:
  chat:
    arrivals: {process: poisson, rate: 80/s}
    input_tokens: {distribution: lognormal, mean: 1000, sigma: 0.5}
    output_tokens: {distribution: lognormal, mean: 200, sigma: 0.5}
    sla: {ttft: 2s, tpot: 50ms}

strategies:
  fixed:
    instance: {gpus: 1, price: 2.00/h}
    engine:
      max_num_seqs: 256
      max_num_batched_tokens: 8192
      kv_cache_tokens: 400000
      step_time: {base: 6ms, per_token: 25us, per_context_token: 50ns}
    scaling: {policy: fixed, replicas: 8}
