"""One run against both papers' models. `result.compare` is the way in."""
