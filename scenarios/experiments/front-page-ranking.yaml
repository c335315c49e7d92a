description: Which order of the front page shows readers the best stories?
base: digg-2006
set: {time.duration: 4d}
arms:
  most voted: {interface.ranking: {kind: most_voted, window: 24h}}
  Hacker News: {interface.ranking: {kind: hacker_news}}
  Reddit hot: {interface.ranking: {kind: reddit_hot}}
  random: {interface.ranking: {kind: random}}
metrics:
  - seen_interest
  - mean_votes
  - top_percent_share
  - promoted_vote_gini
  - front_vote_share
replications: 20
