import pytest

from ebench.config.compose import load_settings
from ebench.errors import UserError


def test_one_line_makes_three_efforts():
    models = load_settings(
        ["model=gpt-5_5", "model.gpt-5_5.variants.params.reasoning.effort=[low,high,null]"]
    ).model
    assert list(models) == ["gpt-5_5-low", "gpt-5_5-high", "gpt-5_5-default"]
    low, high, default = models.values()
    assert (low.variant_of, low.variant, low.label) == ("gpt-5_5", "low", "GPT-5.5 (low)")
    assert (low.params["reasoning"], high.params["reasoning"]) == ({"effort": "low"}, {"effort": "high"})
    assert low.params["store"] is False
    assert "reasoning" not in default.params


def test_several_settings_multiply_and_long_values_are_numbered_or_named(write_conf):
    write_conf(
        "model/mine.yaml",
        "mine:\n  variants:\n    params.temperature: [0, 0.5]\n"
        "    prompt: [Be brief., {name: careful, value: Check twice.}]",
    )
    models = load_settings(["model=mine"]).model
    assert list(models) == ["mine-0-1", "mine-0-careful", "mine-0_5-1", "mine-0_5-careful"]
    assert (models["mine-0_5-careful"].prompt, models["mine-0_5-1"].params) == (
        "Check twice.",
        {"temperature": 0.5},
    )
    assert list(load_settings(["model=mine", "model.mine.variants=null"]).model) == ["mine"]
    narrowed = load_settings(["model=mine", "model.mine.variants.params.temperature=[1]"]).model
    assert list(narrowed) == ["mine-1-1", "mine-1-careful"]


def test_a_glob_gives_checkpoints_in_numeric_order(tmp_path):
    for step in (1000, 500):
        (tmp_path / f"out/step-{step}/hf").mkdir(parents=True)
    models = load_settings(["model=endpoint", "model.endpoint.variants.id=./out/step-*/hf/"]).model
    assert [(name, model.id) for name, model in models.items()] == [
        ("endpoint-step-500", "out/step-500/hf"),
        ("endpoint-step-1000", "out/step-1000/hf"),
    ]


@pytest.mark.parametrize(
    ("variants", "words"),
    [
        ("[a, b]", "maps a setting to its values"),
        ("{id: low}", "takes a list"),
        ("{id: []}", "takes a list"),
        ("{id: none/*}", "matches nothing"),
        ("{id: [a.b, a_b]}", 'both be called "mine-a_b"'),
        ("{effort: [low]}", "model.mine-low.effort: no such setting"),
        ("{id.x: [1]}", "id has no settings inside"),
        ("{params.n: [1, 2]}", "use trials"),
        (str({f"params.p{n}": [0, 1] for n in range(30)}), "the most is 1,000"),
    ],
)
def test_bad_variants_are_named(write_conf, variants, words):
    write_conf("model/mine.yaml", f"mine: {{id: m, variants: {variants}}}")
    with pytest.raises(UserError, match=words):
        load_settings(["model=mine"])
