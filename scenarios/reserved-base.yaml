# Reserve the base load: should the daily peak then come from spot, or on demand?
duration: 14d
burn_in: 1d
replications: 3

workloads:
  chat:
    model: llama-3.1-8b
    arrivals: {process: poisson, rate: 15/min, daily: [1, 0.9, 0.9, 1.2, 2, 3, 3.4, 3.2, 2.8, 2.2, 1.6, 1.2]}
    input_tokens: {distribution: lognormal, mean: 1000, sigma: 0.5}
    output_tokens: {distribution: lognormal, mean: 1000, sigma: 0.5}
    sla: {ttft: 2s, tpot: 100ms, target: 99%}

defaults:
  instance: aws/g6.xlarge  # one L4
  engine: {precision: fp8, max_model_len: 16384}
  scaling: {policy: hpa, metric: rps, target: 9/min, min: 2, max: 10}

strategies:
  all-on-demand: {}
  reserved-for-peak:
    commitments: [{kind: reserved, count: 6, term: 1y}]
  on-demand-peak:
    commitments: &base [{kind: reserved, count: 2, term: 1y}]
  spot-peak:
    commitments: *base
    failback: 10m
    pools:
      - {name: base, max: 2}
      # An assumption: no such record has been published for L4s.
      - {name: spot, purchase: spot, spot: {preset: v100-calm, zones: 2}}
      - {name: fallback}
  scarce-spot-peak:
    commitments: *base
    failback: 10m
    pools:
      - {name: base, max: 2}
      - {name: spot, purchase: spot, spot: {preset: v100-scarce, zones: 2}}
      - {name: fallback}
