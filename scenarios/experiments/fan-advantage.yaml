description: Can a design stop well-connected submitters from owning the front page?
base: digg-2006
set: {time.duration: 5d}
arms:
  fans' votes count half: {interface.promotion.fan_weight: 0.5}
  fans' votes do not count: {interface.promotion.fan_weight: 0}
  no friends page: {interface.friends_page: "off"}
metrics:
  - submitter_concentration
  - top_submitters_share
  - best_missed
  - promoted_share
  - seen_interest
  - mean_votes
replications: 40
