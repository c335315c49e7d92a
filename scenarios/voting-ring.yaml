extends: digg-2006
description: Twenty active users vote for each other's stories. Needs --allow-code.

users:
  classes:
    - type: voting_ring.py:RingMember
      ids: [100, 101, 102, 103, 104, 105, 106, 107, 108, 109,
            110, 111, 112, 113, 114, 115, 116, 117, 118, 119]
      options: {loyalty: 0.9, delay: 1}
