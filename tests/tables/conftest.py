import pytest

from recursa.tables import sorting


@pytest.fixture
def replan(monkeypatch):
    """Make sorts use these sizes, so that small tables take the paths of large ones."""
    make_plan = sorting.make_plan

    def replan(**sizes):
        monkeypatch.setattr(sorting, "make_plan", lambda *how: make_plan(*how)._replace(**sizes))

    return replan
