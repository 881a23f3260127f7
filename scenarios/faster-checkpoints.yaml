# What is it worth on spot to write a checkpoint in 94 s, not 178 s?
# Each interval is the best for its checkpoint. AWS gives two minutes' notice, which only the faster one fits.
duration: 52w
replications: 5

workloads:
  fine-tune:
    kind: training
    every: 1w
    window: 5d
    work: 60h
    gpus: 16  # two nodes
    checkpoint: {size: 890GB, bandwidth: 5GB/s}  # 178 s; the size is an assumption

defaults:
  instance: aws/p4d.24xlarge
  pools:
    # An assumption: the pair of nodes lasts 2.3 h, where single V100s lasted 1.4 to 3.2 h in 2023.
    - {name: spot, purchase: spot, spot: {mean_lifetime: 6h, outages: {every: 10h, lasting: 1h}}}
    - {name: fallback}

strategies:
  on-demand:
    pools: [{name: fallback}]
  spot-178s: {}
  spot-94s:
    jobs: {checkpoint: {bandwidth: 9.468GB/s}}
  spot-94s-at-notice:
    jobs: {checkpoint: {bandwidth: 9.468GB/s, on_notice: true}}
