import pytest

from tests.history.keeping import Keeping


@pytest.fixture
def keeping(tmp_path, link):
    return Keeping(tmp_path, link)
