from .api import learn as learn
from .api import resume as resume
from .cluster.client import Client as Client
from .cluster.client import Job as Job
from .effects import check as check
from .effects import effect as effect
from .errors import ClusterError as ClusterError
from .errors import InputError as InputError
from .errors import IslandsError as IslandsError
from .errors import JobFailedError as JobFailedError
from .errors import ReadError as ReadError
from .errors import SaveError as SaveError
from .errors import StorageError as StorageError
from .frames import to_frame as to_frame
from .inspection import inspect as inspect
from .known_graphs import compare as compare
from .known_graphs import fit as fit
from .known_graphs import score as score
from .networks.ensemble import Ensemble as Ensemble
from .networks.evidence import Range as Range
from .networks.loading import load as load
from .networks.network import Network as Network
from .plotting import plot as plot
from .result import Result as Result
from .search.progress import Progress as Progress
from .validation import cross_validate as cross_validate

__version__: str
