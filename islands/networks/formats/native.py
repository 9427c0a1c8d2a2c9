"""Our own JSON, which loses nothing."""

from islands.errors import InputError
from islands.networks.ensemble import Ensemble
from islands.networks.model import Model
from islands.networks.network import Network
from islands.storage import format_versioned, parse_versioned

FORMAT_VERSION = 1


def write(model: Model) -> str:
    return format_versioned(model.to_dict(), FORMAT_VERSION)


def read(text: str | bytes) -> Network | Ensemble:
    fields = parse_versioned(text, "The file", FORMAT_VERSION)
    if fields.get("kind") not in ("network", "ensemble"):
        raise InputError("It holds no network. In a result folder, that is network.json.")
    try:
        return (Ensemble if fields["kind"] == "ensemble" else Network).from_dict(fields)
    except InputError:
        raise
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"The file is damaged: {error!r}.") from None
