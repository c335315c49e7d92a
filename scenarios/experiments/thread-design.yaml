description: What do reply notifications and a limit on nesting do to discussions?
base: digg-2006
set: {time.duration: 5d}
arms:
  notifications: {comments.notifications: 0.8}
  two levels: {comments.max_depth: 2}
  both: {comments.notifications: 0.8, comments.max_depth: 2}
metrics:
  - thread_depth
  - thread_width
  - repeat_participation
  - thread_size
replications: 30
