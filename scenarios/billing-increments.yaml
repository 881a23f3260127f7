# Is a cheaper rate billed by the hour better than a dearer one billed by the second? It depends on the bursts.
# Each kind of demand has a deployment of its own, so read the table of deployments.
duration: 14d

x-requests: &requests
  model: llama-3.1-8b
  input_tokens: 1000
  output_tokens: 200
  sla: {e2e: 5m}

workloads:
  minute-bursts:
    <<: *requests
    arrivals: {rate: 1/s, bursts: {factor: 1, between: 0, lasting: 1m, gap: 2h}}
  hour-loads:
    <<: *requests
    arrivals: {rate: 1/s, bursts: {factor: 1, between: 0, lasting: 1h, gap: 4h}}
  periodic-mix:
    <<: *requests
    arrivals: {rate: 1/s, cycles: [{period: 3h, factors: [1, 1, 1, 1, 1, 0, 0, 0, 0, 0.02, 0, 0]}]}

defaults:
  cold_start: {provision: 20s, container: 10s, weights: 10s, warmup: 20s, ready: 0}
  deployments:
    - {name: minute-bursts, serves: [minute-bursts]}
    - {name: hour-loads, serves: [hour-loads]}
    - {name: periodic-mix, serves: [periodic-mix]}
  scaling: {policy: serverless, target: 200, idle_timeout: 2m}
  engine: {precision: fp8}

strategies:  # the rates are assumptions
  by-the-second:
    instance: {accelerator: l40s, price: 1.90/h}
    billing: {increment: 1s}
  by-the-hour:
    instance: {accelerator: l40s, price: 1.30/h}
    billing: {increment: 1h}
  by-the-hour-kept-warm:  # a node that is paid for may as well stay
    instance: {accelerator: l40s, price: 1.30/h}
    billing: {increment: 1h}
    scaling: {idle_timeout: 30m}
