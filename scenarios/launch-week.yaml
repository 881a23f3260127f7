# We announce on Wednesday and expect four times the traffic for an afternoon, and half as much again ever after.
# Is it cheaper to hold the launch's fleet all week, or to let an autoscaler find it, and who gets hurt?
# The traffic is an assumption. To start from your own:  fleetcast trace requests.csv --fit
duration: 7d

workloads:
  assistant:
    model: llama-3.1-8b
    arrivals:
      rate: 1/s
      cycles: [{period: 1d, amplitude: 60%, peak: 14h}]
      weekly: [1, 1, 1, 1, 1, 0.4, 0.4]
      spikes: [{at: "2026-01-07T13:00", factor: 4, rise: 2m, lasting: 3h, fall: 12h, settle: 1.5}]
      timezone: America/New_York
    input_tokens:
      distribution: percentiles
      values: {p0: 20, p50: 600, p90: 3000, p99: 8000, p100: 16000}
    output_tokens: {distribution: lognormal, mean: 400, sigma: 0.7}
    shared_prefix: 1500
    conversation: {turns: {distribution: uniform, min: 1, max: 6}, gap: {distribution: lognormal, median: 45s, sigma: 0.6}}
    sla: {ttft: 2s, tpot: 80ms, target: 99%}

defaults:
  instance: aws/g6e.xlarge
  engine: {precision: fp8, kv_precision: fp8, max_model_len: 65536}

strategies:
  sized-for-today:
    scaling: {policy: fixed, replicas: 2}
  sized-for-launch:
    scaling: {policy: fixed, replicas: 6}
  autoscaled:
    scaling: {policy: knative, target: 12, min: 1, max: 10, scale_down_delay: 15m}
