from tests.play.conftest import lab
from tests.study.conftest import serve, study_file

__all__ = ["lab", "serve", "study_file"]
