# From the thread paper: the tree's parameters, the number of users, the rate of new threads and
# their mean size, 206.6 comments, to which `voter_chance` is tuned. All else is our assumption.
# That Table 2 prints ln β is inferred, for this site, from the two whose data are public.
# Editors choose what is published, so every story here starts on the front list.
extends: digg-2006
description: "Slashdot, 2005 to 2006: long threads whose popular comments draw more replies."

time:
  duration: 120d

users:
  count: 93638
  visit_rate: 600
  upcoming_share: 0

stories:
  rate: 1.12  # 9,820 threads in a year
  interest: {kind: lognormal, mu: -3, sigma: 0.55}

interface:
  promotion: {kind: threshold, votes: 1}

comments:
  tree: slashdot
  voter_chance: 0.226
  reader_chance: 0.004
  return_chance: 0.75
