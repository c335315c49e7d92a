# From the thread paper: the tree's parameters, the number of users, the rate of new threads and
# their mean size, 37.9 comments, to which `voter_chance` is tuned. All else is our assumption.
# The paper's data hold only the stories that were promoted, and so does this site.
extends: digg-2006
description: "Meneame's front page, 2005 to 2009: wide threads, most of whose comments answer the story."

time:
  duration: 90d

users:
  count: 53877
  visit_rate: 600
  upcoming_share: 0

stories:
  rate: 1.83  # 58,613 threads in 44 months
  interest: {kind: lognormal, mu: -2.2, sigma: 0.7}

interface:
  promotion: {kind: threshold, votes: 1}

comments:
  tree: meneame
  voter_chance: 0.0591
  reader_chance: 0.0005
  return_chance: 0.4
