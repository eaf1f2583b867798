"""Importing LightGBM, which is slow to load and needs a library of the system's."""

from types import ModuleType

from iqa_tui.errors import IqaError


def require_lightgbm() -> ModuleType:
    try:
        import lightgbm
    except OSError as error:
        raise IqaError(
            "LightGBM cannot start, most likely because the OpenMP library is missing.\n"
            "Install it: `apt install libgomp1` on Debian or Ubuntu, "
            "`brew install libomp` on macOS."
        ) from error
    return lightgbm
