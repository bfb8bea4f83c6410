from functools import partial

import pytest

from support.agents import FORMATS, write


@pytest.fixture(params=FORMATS, ids="-".join)
def form(request):
    """An agent, and one generation of its format."""
    return request.param


@pytest.fixture
def agent(form):
    return form[0]


@pytest.fixture
def new(machine, form):
    """Begins a session in that format, given its id."""
    return partial(write, machine, *form)
