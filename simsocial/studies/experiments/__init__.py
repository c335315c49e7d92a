"""What-if experiments. `study.run_experiment` is the way in."""
