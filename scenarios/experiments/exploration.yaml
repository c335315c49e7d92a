description: When the upcoming list is ranked by votes, does exploration rescue good stories?
base: digg-2006
set:
  time.duration: 3d
  interface.upcoming_ranking: {kind: hacker_news}
sweep:
  interface.upcoming_ranking.exploration: [0.1, 0.2, 0.4, 0.8]
  interface.upcoming_ranking.gravity: [1.8, 4]
metrics:
  - best_missed
  - interest_vote_correlation
  - seen_interest
  - time_to_promotion
replications: 12
