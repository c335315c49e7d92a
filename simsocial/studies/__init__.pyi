from .results import read_manifest as read_manifest
