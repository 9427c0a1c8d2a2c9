from .api import learn as learn
from .api import resume as resume
from .cluster.client import Client as Client
from .cluster.client import Job as Job
from .drawing.plots import plot as plot
from .errors import ClusterError as ClusterError
from .errors import InputError as InputError
from .errors import IslandsError as IslandsError
from .errors import JobFailedError as JobFailedError
from .errors import SaveError as SaveError
from .given import compare as compare
from .given import fit as fit
from .given import inspect as inspect
from .given import score as score
from .networks.ensemble import Ensemble as Ensemble
from .networks.files import load as load
from .networks.network import Network as Network
from .progress import Progress as Progress
from .result import Result as Result
from .validation import cross_validate as cross_validate

__version__: str
