from . import networks as networks
from . import report as report
from . import studies as studies
from . import threads as threads
from . import voting as voting
from .errors import InputError as InputError
from .scenario import Scenario as Scenario
from .scenario import load_scenario as load_scenario
from .site import Run as Run
from .site import Site as Site
from .site import User as User
from .site import simulate as simulate
from .streams import Seeds as Seeds

__version__: str
