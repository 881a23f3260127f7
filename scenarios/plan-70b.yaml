# A 70B model and a week of daily peaks, averaging 20 requests a second: what should we buy? Ask `fleetcast plan`.
duration: 7d
workloads:
  chat:
    model: llama-3.1-70b
    arrivals: {rate: 20/s, daily: [0.3, 0.2, 0.2, 0.5, 1.2, 1.7, 1.8, 1.7, 1.6, 1.3, 0.9, 0.6]}
    input_tokens: {distribution: lognormal, mean: 1000, sigma: 0.5}
    output_tokens: {distribution: lognormal, mean: 200, sigma: 0.5}
    sla: {ttft: 2s, tpot: 80ms, target: 99%}
plan: {precisions: [fp8], kv_precisions: [fp8]}
