# The users, submissions and promotions a day are the vote paper's. The visits, the network and
# interest are ours: a million visits a day, and over 10 million links that overlap too little for
# a typical promoted story to spread through them by itself.
extends: digg-2006
description: Digg at the size that the vote paper describes, with 3 million users.

users:
  count: 3_000_000
  visit_rate: 42_000
  activity: {kind: power_law, exponent: 1.5, offset: 30_000}

network:
  kind: core
  density: 0.006
  fame_offset: 15
  fame_exponent: 0.8
  follow_offset: 300_000
  follow_exponent: 0.2

stories:
  rate: 667
  interest: {kind: lognormal, mu: -5.1, sigma: 0.75}

comments:
  voter_chance: 0.02
  reader_chance: 0.0002
