"""The entry point of each node's executable."""

from __future__ import annotations

import importlib
import sys

from dms_core.errors import InputError
from dms_core.process import prepare_libraries


def main(name: str) -> int:
    prepare_libraries()
    try:
        _run(name)
    except KeyboardInterrupt:
        return 0
    except ImportError as error:
        problem = f"{sys.executable} cannot import {error.name}; see docs/install.md"
    except (InputError, OSError) as error:
        problem = str(error)
    else:
        return 0
    print(f"dms {name}: {problem}", file=sys.stderr)
    return 2


def _run(name: str) -> None:
    from dms_ros.session import log_through, ros_session, spin

    with ros_session(sys.argv, sends_images=name in ("camera", "overlay")) as interrupted:
        module = importlib.import_module(f"dms_ros.{name}_node")
        node = getattr(module, f"{name.title()}Node")()
        log_through(node)
        spin([node], interrupted)
