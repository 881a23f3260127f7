# Does the autoscaler of headroom.c beat a fleet sized for the peak? Only that program knows its policy.
duration: 1d
workloads:
  chat:
    model: llama-3.1-8b
    arrivals: {rate: 2/s, daily: [0.2, 0.2, 0.5, 1, 2, 3, 4, 3, 3, 2, 1, 0.5]}
    input_tokens: 1000
    output_tokens: 200
    sla: {ttft: 2s, tpot: 80ms}
defaults:
  instance: aws/g6e.xlarge
  engine: {precision: fp8}
strategies:
  fixed:
    scaling: {policy: fixed, replicas: 2}
  headroom:
    scaling: {policy: headroom, rate_per_replica: 5/s, period: 1m, min: 1, max: 4}
