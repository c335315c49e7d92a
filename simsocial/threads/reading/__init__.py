"""Reading threads from tables, sites' JSON, mail archives and MATLAB files."""
