import pytest

from src.envs import Settings
from src.errors import ArenaError


@pytest.mark.parametrize(
    ("variables", "model"),
    [
        ({}, "builtin"),
        ({"OPENROUTER_API_KEY": " "}, "builtin"),
        ({"JUDGE_API_KEY": "k"}, "deepseek/deepseek-v4.1-flash"),
        ({"JUDGE_BASE_URL": "http://localhost:1/v1"}, "deepseek/deepseek-v4.1-flash"),
        ({"EVAL_MODEL": "other"}, "other"),
    ],
)
def test_the_builtin_judge_is_the_default_only_without_key_and_server(variables, model):
    assert Settings.parse(variables).model == model


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("SHOW_DETAILS", "maybe"),
        ("EVAL_CONCURRENCY", "0"),
        ("MAX_RUN_COST_USD", "nan"),
        ("JUDGE_BASE_URL", "localhost:8080"),
        ("PROXY_URL", "ftp://user:hunter2@proxy"),
        ("SUBMIT_PASSWORDS", "other, hunter2"),
    ],
)
def test_a_bad_setting_is_named_and_no_secret_is_quoted(name, value):
    with pytest.raises(ArenaError, match=name) as error:
        Settings.parse({"EDIT_PASSWORDS": "hunter2", name: value})
    assert "hunter2" not in str(error.value)


def test_a_dot_env_file_saved_on_windows_is_read_and_the_environment_wins(team, monkeypatch):
    monkeypatch.delenv("EDIT_PASSWORDS")
    text = "EDIT_PASSWORDS=ёж${HOME}, два\r\nEVAL_MODEL=from-file\r\n"
    (team.folder / ".env").write_bytes(text.encode("utf-8-sig"))
    settings = Settings.load()
    assert (settings.edit_passwords, settings.model) == (("ёж${HOME}", "два"), "first")
    assert "два" not in repr(settings)
