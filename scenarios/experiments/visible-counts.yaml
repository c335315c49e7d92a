description: If showing vote counts sways voters, what does it do to success?
base: digg-2006
set: {time.duration: 4d}
arms:
  swayed: {users.social_influence: 0.05}
metrics:
  - promoted_share
  - mean_votes
  - vote_gini
  - promoted_vote_gini
  - best_missed
  - seen_interest
# Replicate until the effect on the share promoted is known to 0.04 of a percentage point.
precision: {metric: promoted_share, within: 0.0004, cap: 150}
