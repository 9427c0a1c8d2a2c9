from .api import learn as learn
from .api import resume as resume
from .cluster.client import Client as Client
from .cluster.client import Job as Job
from .errors import ClusterError as ClusterError
from .errors import InputError as InputError
from .errors import IslandsError as IslandsError
from .errors import JobFailedError as JobFailedError
from .errors import SaveError as SaveError
from .progress import Progress as Progress
from .rescoring import score as score
from .result import Result as Result

__version__: str
