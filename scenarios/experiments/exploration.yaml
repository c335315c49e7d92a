description: When the upcoming list is ranked by votes, does exploration help votes follow merit?
base: digg-2006
set:
  time.duration: 3d
  interface.upcoming_ranking: {kind: hacker_news, refresh: 30min}
sweep:
  interface.upcoming_ranking.exploration: [0.1, 0.2, 0.4, 0.8]
  interface.upcoming_ranking.gravity: [1.8, 4]
metrics:
  - interest_vote_correlation
  - best_missed
  - time_to_promotion
  - seen_interest
replications: 12
