description: Digg in 2006, with the vote paper's rates and Meneame's threads.
seed: 1

time:
  warmup: 2d
  duration: 7d

users:
  count: 70000
  visit_rate: 600
  upcoming_share: 0.3
  friends_rate: 0.12
  depth: {mean: 0.6, shape: 0.6}
  activity: {kind: power_law, exponent: 1.5, offset: 140}

network: {kind: core}

stories:
  rate: 54
  interest: {kind: lognormal, mu: -4.63, sigma: 1.49}
  lifetime: 4d

interface:
  page_size: 15
  upcoming_window: 24h
  friends_window: 48h
  promotion: {kind: threshold, votes: 40}
  ranking: {kind: newest}

comments:
  tree: meneame
