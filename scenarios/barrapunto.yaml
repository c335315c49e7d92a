# From the thread paper: the tree's parameters, the number of users, the rate of new threads and
# their mean size, 47.8 comments, to which `voter_chance` is tuned. All else is our assumption.
# Editors choose what is published, so every story here starts on the front list.
extends: digg-2006
description: "Barrapunto, 2005 to 2008: a small, slow site with Slashdot's software."

time:
  duration: 730d

users:
  count: 6864
  visit_rate: 40
  upcoming_share: 0

stories:
  rate: 0.21  # 7,485 threads in four years
  interest: {kind: lognormal, mu: -3, sigma: 0.7}

interface:
  promotion: {kind: threshold, votes: 1}

comments:
  tree: barrapunto
  voter_chance: 0.195
  reader_chance: 0.004
  return_chance: 0.6
