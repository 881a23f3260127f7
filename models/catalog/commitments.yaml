# What each kind of commitment does, unless the scenario or the provider's entry says otherwise.
reserved:
  settings: {matching: hourly}
  source: EC2 User Guide, how Reserved Instances are applied; Azure's reservations are matched likewise
  date: 2026-12-25
savings-plan:
  settings: {term: 1y}
  source: docs.aws.amazon.com/savingsplans/latest/userguide/sp-applying.html; the shorter of its two terms
  date: 2026-12-25
committed-use:
  settings: {matching: concurrent}
  source: cloud.google.com/compute/docs/instances/signing-up-committed-use-discounts
  date: 2026-12-25
capacity-block:
  settings: {matching: concurrent, ends_early: 30m, notice: 10m}
  source: EC2 User Guide, ec2-capacity-blocks; UltraServers end 60m early
  date: 2026-12-25
sustained-use:
  settings: {tiers: [100%, 80%, 60%, 40%]}
  source: >-
    docs.cloud.google.com/compute/docs/sustained-use-discounts; the tiers are secondhand, from
    easycloud.company/2018/07/google-cloud-sustained-use-discounts
  date: 2026-12-25
