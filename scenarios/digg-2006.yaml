# The rates, the depth and the interface are the vote paper's. The number of users, the network,
# activity and interest are ours, tuned to what that paper reports of promotions, interest, fans and
# submitters. The chances of commenting are ours too, tuned to Meneame's 38 comments a thread.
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
  activity: {kind: power_law, exponent: 1.5, offset: 125}

network: {kind: core, density: 13, fame_exponent: 0.8}

stories:
  rate: 54
  interest: {kind: lognormal, mu: -4.55, sigma: 1.43}
  lifetime: 4d

interface:
  page_size: 15
  upcoming_window: 24h
  friends_window: 48h
  promotion: {kind: threshold, votes: 40}
  ranking: {kind: newest}

comments:
  tree: meneame
  voter_chance: 0.04
  reader_chance: 0.003
  return_chance: 0.5
