from .building import build as build
from .core_fringe import core as core
from .edge_lists import read as read
from .graphs import from_networkx as from_networkx
from .network import Network as Network
