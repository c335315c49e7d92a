# From the thread paper: the tree's parameters, the number of users, the rate of new threads and
# their mean size, 10.8 comments, to which `voter_chance` is tuned. All else is our assumption.
# That Table 2 prints ln β is inferred, for this site, from the two whose data are public.
# A story stands for an article, and the front list for recent changes. Votes mean nothing here.
extends: digg-2006
description: "Wikipedia's talk pages: short threads that run into chains."

time:
  duration: 14d

users:
  count: 350958
  visit_rate: 600
  upcoming_share: 0

stories:
  rate: 11  # 871,485 threads in nine years
  interest: {kind: lognormal, mu: -3, sigma: 0.8}

interface:
  promotion: {kind: threshold, votes: 1}
  friends_page: "off"

comments:
  tree: wikipedia
  voter_chance: 0.225
  reader_chance: 0.003
  return_chance: 0.4
