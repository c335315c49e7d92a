"""Computing and saving many runs, for every kind of study. `replication.Runner` is the way in."""
