import pytest

from ebench.commands import main
from ebench.config.compose import load_settings
from ebench.endpoints.access import api_key, is_paid, why_cannot_run
from ebench.endpoints.pricing import price_of
from ebench.endpoints.settings import ModelSettings
from ebench.errors import UserError


def refusal(*arguments):
    with pytest.raises(UserError) as raised:
        load_settings(arguments)
    return str(raised.value)


def endpoint(*settings):
    return ["model=endpoint", *(f"model.endpoint.{setting}" for setting in settings)]


def test_the_paper_sweep_has_eleven_models_that_each_need_only_a_key(monkeypatch):
    settings = load_settings(["+sweep=paper"])
    assert (len(settings.model), settings.suite, settings.mode) == (11, ["core"], ["base", "code"])
    assert (settings.trials, settings.out) == (3, "runs/paper")
    for name, model in settings.model.items():
        monkeypatch.delenv(model.api_key_env, raising=False)
        assert why_cannot_run(name, model) == f'Model "{name}" needs {model.api_key_env}, which is not set.'
        monkeypatch.setenv(model.api_key_env, "k")
        assert why_cannot_run(name, model) is None
        assert 0 < price_of(model).cached < price_of(model).input < price_of(model).output


def test_every_model_leaves_out_those_that_must_be_named(write_conf):
    write_conf("model/mine.yaml", "mine: {id: m}")
    names = load_settings(["+sweep=all"]).model.keys()
    assert {"mine", "oracle", "gpt-5_5"} <= names
    assert not {"endpoint", "openrouter"} & names
    assert list(load_settings(["+sweep=paper", "model=idle"]).model) == ["idle"]


def test_values_arrive_as_typed():
    typed = [
        "id=1.10",
        "prompt=[Terse] Don't ask, é=1",
        "params.stop=[a,b]",
        "base_url=http://h/v1?api-version=2",
    ]
    model = load_settings(endpoint(*typed)).model["endpoint"]
    assert (model.id, model.prompt, model.params) == ("1.10", "[Terse] Don't ask, é=1", {"stop": ["a", "b"]})
    assert model.base_url == "http://h/v1?api-version=2"
    assert load_settings(["out=007"]).out == "007"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["trails=5"], 'Did you mean "trials"?'),
        (["trials=0"], "trials: Input should be greater than 0"),
        (["trials"], "Write name=value"),
        (["-m"], "no multirun"),
        (["model=gpt-5.5"], 'Did you mean "gpt-5_5"?'),
        (["model=oracle,idle"], "'model=[oracle,idle]'"),
        (["model=[oracle,", "idle]"], "Quote it"),
        (["out="], "out= has no value"),
        *(([f"budget_usd={typed}"], "plain dollars") for typed in ("$5", "1,000", "true", "-1", "inf")),
        (["+sweep=[all,paper]"], "one sweep"),
        (["model=endpoint", "model.endpoint=x"], "model.endpoint takes settings"),
        (["model=endpoint", "model.base_url=x"], "Write model.NAME.base_url"),
        (["model=gpt-5_4-nano", "model.gpt-5.4-nano.id=x"], 'Did you mean "gpt-5_4-nano"?'),
        (endpoint("price.input=0.000003", "price.output=0.000015"), "look like prices per token"),
        (["model=[]"], "Unknown model"),
        (["+sweep=papr"], 'Did you mean "paper"?'),
        (["model.endpoint.id=x"], "Add model=endpoint"),
        (["model=kimi-k3", "model.kimi.id=x"], 'Did you mean "kimi-k3"?'),
        (endpoint("temperature=1"), "model.endpoint.temperature: no such setting"),
        (endpoint("api=completions"), "'chat' or 'responses'"),
        (endpoint("params.stop=[a"), "cannot be read"),
        (endpoint("price.input=1"), "give both input and output"),
        (endpoint("price.cached=1"), "give both input and output"),
        (endpoint("params.n=2"), "use trials"),
        (endpoint("params.seed=x"), "whole number"),
        (endpoint("params.stream=true"), "stream setting"),
        *(
            (endpoint(f"params.{name}=x"), f'"{name}" cannot')
            for name in ("model", "messages", "tools", "input")
        ),
        (endpoint("prompt=${ oc.env:HOME}"), "api_key_env"),
    ],
)
def test_a_bad_setting_is_named(arguments, words):
    assert words in refusal(*arguments)


@pytest.mark.parametrize(
    "setting",
    [
        "api_key_env=sk-proj-HUSH0123456789abcdef",
        "api_key_env=HUSH0123456789ABCDEF0123",
        "api_key_env=a1_HUSHx",
        "api_key=HUSH",
        "base_url=https://me:HUSH@host/v1",
        "base_url=https://host/v1?api-key=HUSH",
        "base_url=https://host/plain.HUSH.from.the.shell/v1",
        "params.api_key=HUSH",
        "params={extra_headers: {X-Team: HUSH}}",
        "params.user=[sk-HUSH0123456789abcdef]",
        "params.user=[sk-HUSH0123456789abcdef",
        "variants.api_key_env=[a1_HUSHx]",
    ],
)
def test_a_key_typed_by_mistake_is_refused_and_not_shown(setting, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "plain.HUSH.from.the.shell")
    assert "HUSH" not in refusal(*endpoint(setting))


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("mine.yaml", "oracle: {id: m}", 'one top key, "mine:"'),
        ("mine.yaml", "id: m\nbase_url: u", 'one top key, "mine:"'),
        ("mine.yaml", "mine:\n  params: {temperature:0.6}", "line 2, has a setting with no value"),
        ("mine.yaml", "mine:\n  params: {reasoning.effort: low}", 'would ignore "reasoning.effort"'),
        ("mine.yaml", "", 'one top key, "mine:"'),
        ("llama-3.1.yaml", "llama-3.1: {id: m}", "to llama-3_1.yaml"),
        ("mine.yml", "mine: {id: m}", "to mine.yaml"),
        ("mine.yaml", "mine:\n\tapi_key: HUSH", "line 2, is not YAML"),
        ("mine.yaml", "mine:\n  api_key: HUSH", "model.mine.api_key seems to hold a key"),
        ("mine.yaml", "mine: {id: m}".encode("utf-16"), "Save it as UTF-8"),
    ],
)
def test_a_bad_model_file_is_named(write_conf, name, content, words):
    write_conf(f"model/{name}", content)
    assert words in (message := refusal("+sweep=all"))
    assert "HUSH" not in message


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("mine.yaml", "trials: 1\nbudget_usd:\n", "line 2, has a setting with no value"),
        ("mine.yaml", "budget_usd: yes", "plain dollars"),
        ("mine.yaml", "model: [oracle, idle]", "override /model"),
        ("mine.yaml", "model: oracle", "override /model"),
        ("mine.yaml", "model: {idle: null}", "model.idle takes settings"),
        ("mine.yaml", "seed: 1\ntrials:\xa03", "no-break space"),
        ("mine.yaml", "trials=3", 'as in "trials: 3"'),
        ("mine.yml", "trials: 3", "to mine.yaml"),
    ],
)
def test_a_bad_sweep_file_is_named(write_conf, name, content, words):
    write_conf(f"sweep/{name}", content)
    assert words in refusal("+sweep=mine")


def test_a_sweep_has_a_run_folder_of_its_own(write_conf):
    write_conf("sweep/mine.yaml", "defaults: [override /model: [idle]]\nbudget_usd: null")
    settings = load_settings(["+sweep=mine"])
    assert (settings.out, list(settings.model), settings.cap_usd) == ("runs/mine", ["idle"], None)
    assert load_settings(["+sweep=mine", "name=default"]).out == "runs/default"


def test_a_users_files_win_and_may_come_from_windows(write_conf):
    write_conf("model/oracle.yaml", "\ufefforacle:\r\n  id: mine\r\n")
    write_conf(
        "sweep/mine.yaml",
        "\ufeff# @package _global_\r\ndefaults: [{override /model: [oracle]}]\r\ntrials: 7\r\nbudget_usd: '9.5'",
    )
    settings = load_settings(["+sweep=mine"])
    assert (settings.trials, list(settings.model), settings.model["oracle"].id) == (7, ["oracle"], "mine")
    assert settings.cap_usd == 9.5


def test_only_what_shapes_a_reply_is_in_the_fingerprint():
    plain = ModelSettings(id="m").fingerprint()
    moved = ModelSettings(id="m", base_url="u", concurrency=1, stream=True, price={"input": 1, "output": 1})
    assert moved.fingerprint() == plain
    for change in ({"id": "n"}, {"api": "responses"}, {"prompt": "p"}, {"params": {"seed": 1}}):
        assert ModelSettings(**{"id": "m"} | change).fingerprint() != plain


@pytest.mark.parametrize("url", ["127.0.0.1:8000/v1", "ftp://h", "http://", "http://h:port", "http://a b"])
def test_a_bad_url_cannot_run(url):
    assert "not a URL" in why_cannot_run("m", ModelSettings(id="m", base_url=url))


def test_a_key_comes_only_from_the_named_variable(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "other")
    monkeypatch.setenv("MINE", "key\r\n")
    assert (api_key(ModelSettings()), api_key(ModelSettings(api_key_env="MINE"))) == (None, "key")
    monkeypatch.setenv("MINE", "two words")
    assert "holds a space" in why_cannot_run(
        "m", ModelSettings(id="m", base_url="http://h", api_key_env="MINE")
    )


def test_a_model_is_paid_if_it_has_a_price_or_is_remote_with_a_key():
    assert is_paid(ModelSettings(base_url="http://localhost", price={"input": 1, "output": 1}))
    assert is_paid(ModelSettings(base_url="http://gpu-7", api_key_env="K"))
    assert not is_paid(ModelSettings(base_url="http://gpu-7"))
    assert not is_paid(ModelSettings(base_url="http://[::1]:8000", api_key_env="K"))
    assert not is_paid(
        ModelSettings(base_url="http://gpu-7", api_key_env="K", price={"input": 0, "output": 0})
    )


def test_the_models_command_shows_keys_prices_and_what_is_missing(monkeypatch, capsys):
    monkeypatch.setenv("ARK_API_KEY", "HUSH")
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with pytest.raises(SystemExit, match="0"):
        main(["models"])
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert "seed-2_1-pro ARK_API_KEY 0.8863 / 0.1773 / 4.4313 ready" in lines
    assert "qwen-3_7-max DASHSCOPE_API_KEY 2.5 / 0.5 / 7.5 needs DASHSCOPE_API_KEY" in lines
    assert "oracle - free (scripted) ready" in lines
    assert next(line for line in lines if line.startswith("gpt-5_5")).endswith("needs OPENAI_API_KEY")
