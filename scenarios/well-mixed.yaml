extends: digg-2006
description: Fans drawn uniformly from a large audience, as the rate equation assumes.

users:
  count: 700000
  activity: {kind: uniform}

network: {kind: well_mixed, a: 51, b: 0.62, submitter_fans: 40}
