description: Would editors fill the front page better than votes do?
# Quotas promote 2.7 stories an hour, which is about what the baseline's threshold does.
base: digg-2006
set: {time.duration: 4d}
arms:
  most voted each hour: {interface.promotion: {kind: best}}
  sharp editors: {interface.promotion: {kind: editors, noise: 0.3}}
  rough editors: {interface.promotion: {kind: editors, noise: 1.5}}
metrics:
  - best_missed
  - seen_interest
  - submitter_concentration
  - time_to_promotion
  - promoted_share
  - mean_votes
replications: 20
