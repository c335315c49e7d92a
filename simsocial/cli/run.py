"""`simsocial run`."""
