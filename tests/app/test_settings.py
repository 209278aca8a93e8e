import re

import pytest

from app.settings import Settings
from kg.errors import BadInput
from tests.app.running import ROOT


def test_every_setting_is_documented_with_its_default():
    rows = re.findall(
        r"^\| `GRAPHASK_(\w+)` \| (?:`(.*?)`|none)", (ROOT / "docs/settings.md").read_text(), re.M
    )
    defaults = {name.upper(): field.default for name, field in Settings.model_fields.items()}
    assert {name: value.lower() for name, value in rows} == {
        name: "" if value is None else str(value).lower() for name, value in defaults.items()
    }


def test_an_option_wins_over_the_environment_which_wins_over_the_default(monkeypatch):
    monkeypatch.setenv("GRAPHASK_PORT", "9001")
    monkeypatch.setenv("GRAPHASK_GRAPH", "ships")
    settings = Settings.load(port=9002, graph=None)
    assert (settings.port, settings.graph, settings.host) == (9002, "ships", "127.0.0.1")


def test_a_bad_value_is_named_as_it_was_given(monkeypatch):
    with pytest.raises(BadInput, match=r"^--minutes: .*greater than 0"):
        Settings.load(minutes=0)
    monkeypatch.setenv("GRAPHASK_DEVICE", "tpu")
    with pytest.raises(BadInput, match=r"^GRAPHASK_DEVICE: .*'cuda'"):
        Settings.load()


@pytest.mark.parametrize(
    ("options", "needed"),
    [
        ({}, False),
        ({"host": "localhost"}, False),
        ({"host": "::1"}, False),
        ({"host": "0.0.0.0"}, True),
        ({"host": "::"}, True),
        ({"host": "localhost.example"}, True),
        ({"api_key": "secret"}, True),
        ({"require_key": True}, True),
    ],
)
def test_when_a_key_is_needed(options, needed):
    assert Settings(**options).needs_key is needed


def test_an_empty_variable_is_no_key(monkeypatch):
    monkeypatch.setenv("GRAPHASK_API_KEY", "")
    assert Settings().api_key is None


def test_a_child_process_gets_the_same_settings_less_the_key(monkeypatch, tmp_path):
    settings = Settings(data=tmp_path, minutes=0.5, require_key=True, api_key="secret")
    for name, value in settings.as_environment().items():
        monkeypatch.setenv(name, value)
    assert Settings() == settings.model_copy(update={"api_key": None})
