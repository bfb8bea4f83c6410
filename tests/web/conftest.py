import pytest

from support import web
from support.machine import Machine


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not web.browser_path():
        pytest.skip(web.NO_BROWSER)
    from playwright.sync_api import expect

    expect.set_options(timeout=60_000)
    with web.chromium(tmp_path_factory.mktemp("browser")) as launched:
        yield launched


@pytest.fixture(scope="module")
def sample_site(tmp_path_factory):
    machine = Machine(tmp_path_factory.mktemp("home"))
    yield web.Site(machine, "--sample", "--no-open")
    machine.close()


@pytest.fixture
def visit(browser):
    """Opens a tab on a site. No test's page may raise, break the policy or ask anything of another server."""
    tabs = []

    def open_tab(site, **options):
        tabs.append(web.Tab(browser, site, **options))
        return tabs[-1]

    yield open_tab
    for tab in tabs:
        tab.context.close()
        tab.assert_harmless()


@pytest.fixture
def sample(visit, sample_site):
    return visit(sample_site)
