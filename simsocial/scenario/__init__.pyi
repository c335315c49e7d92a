from . import catalog as catalog
from . import code as code
from .documents import dump_yaml as dump_yaml
from .loading import load_scenario as load_scenario
from .loading import parse_settings as parse_settings
from .schema import Scenario as Scenario
