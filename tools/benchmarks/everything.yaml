# Thirty days at 100 requests a second: a catalog model, Knative, spot with a fallback, and commitments.
duration: 30d

workloads:
  chat:
    model: llama-3.1-8b
    arrivals: {process: poisson, rate: 100/s, daily: [0.4, 0.4, 1, 1.6, 1.6, 1]}
    input_tokens: {distribution: lognormal, mean: 1000, sigma: 0.5}
    output_tokens: {distribution: lognormal, mean: 200, sigma: 0.5}
    sla: {ttft: 2s, tpot: 50ms}

strategies:
  fleet:
    instance: aws/g6e.xlarge
    engine: {precision: fp8}
    scaling: {policy: knative, target: 40, min: 8, max: 64, initial: 12}
    commitments:
      - {kind: reserved, count: 6, term: 1y}
      - {kind: savings-plan, spend: 2/h, discount: 25%}
    failback: 10m
    pools:
      - {name: base, max: 8}
      - {name: spot, purchase: spot, spot: {preset: v100-calm, zones: 3, mean_lifetime: 2d}}
      - {name: fallback}
