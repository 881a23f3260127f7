# Rent or buy H100 servers, over three years?
# The fleet follows a schedule and is taken to draw 8 kW a node, so the bill does not depend on the traffic. That
# is thinned to a trickle, and the cost per token means nothing here.
duration: 3y
interval: 730h

workloads:
  chat:
    model: llama-3.1-70b
    arrivals: {process: poisson, rate: 1/h}
    input_tokens: 1000
    output_tokens: 200
    sla: {ttft: 2s, tpot: 80ms}

defaults:
  instance: {name: aws/p5.48xlarge, busy_watts: 10200, idle_watts: 8000}
  engine: {tensor_parallel: 8, precision: fp8}
  scaling:  # four nodes always, and six in office hours
    policy: schedule
    min: 4
    windows: [{days: mon-fri, from: "08:00", to: "18:00", replicas: 6}]

x-server: &server  # third-party estimates; replace them with your quotes
  price: 365000  # 325,000, and 12% for the network
  life: 3y
  residual: 25%
  electricity: 0.08
  pue: 1.56
  colocation: 200
  cost_of_capital: 10%  # this and the next two are assumptions
  maintenance: 5%
  staff: 150000/y

strategies:
  on-demand: {}
  reserved-yearly:
    commitments: [{kind: reserved, count: 4, term: 1y, renew: true}]
  reserved-3-years:
    commitments: [{kind: reserved, count: 4, term: 3y}]
  own-the-base:
    pools:
      - {name: own, purchase: owned, ownership: {<<: *server, nodes: 4}}
      - {name: burst}
  own-the-peak:
    purchase: owned
    ownership: {<<: *server, nodes: 6}
