# The Mooncake conversation trace, looped, on replicas that each cache about half a million tokens.
duration: 4d

workloads:
  chat:
    trace: {file: ../../../shared/data/traces/mooncake-conversation.jsonl, loop: true, spread: 3s}

strategies:
  cached:
    instance: {gpus: 1, price: 2.00/h}
    engine:
      kv_cache_tokens: 500000
      kv_bytes_per_token: 131072B
      step_time: {base: 6ms, per_token: 25us, per_context_token: 50ns}
    scaling: {policy: fixed, replicas: 8}
