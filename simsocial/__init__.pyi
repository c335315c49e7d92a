from . import explorer as explorer
from . import networks as networks
from . import report as report
from . import results as results
from . import running as running
from . import studies as studies
from . import threads as threads
from . import voting as voting
from .errors import InputError as InputError
from .explorer.launch import explore as explore
from .report.run import save_run as save_run
from .results.stored import open_result as open_result
from .results.stored_runs import open_run as open_run
from .results.stored_runs import repeat_run as repeat_run
from .scenario import Scenario as Scenario
from .scenario import load_scenario as load_scenario
from .site import Run as Run
from .site import Site as Site
from .site import User as User
from .site import simulate as simulate
from .streams import Seeds as Seeds
from .studies.comparison.result import compare as compare

__version__: str
_imported_at: float
