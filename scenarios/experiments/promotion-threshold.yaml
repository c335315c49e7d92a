description: How many votes should it take to reach the front page?
base: digg-2006
set: {time.duration: 5d}
sweep:
  interface.promotion.votes: [5, 10, 20, 40, 60, 100]
metrics:
  - best_missed
  - seen_interest
  - promoted_share
  - time_to_promotion
  - mean_votes
  - vote_gini
  - promoted_vote_gini
  - submitter_concentration
replications: 30
