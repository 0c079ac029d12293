"""The tables in `cases/`: what is said of each case, held against what Home Assistant does with it."""

from pathlib import Path

from homeassistant.util.yaml import parse_yaml
import pytest

FOLDER = Path(__file__).parent / "cases"
TEMPLATES = ("conditions", "messages")


def table(name):
    """A file maps each verdict, or `fine`, to a list of templates or to configuration by name."""
    groups = parse_yaml((FOLDER / f"{name}.yaml").read_text(encoding="utf-8"))
    verdicts = {case: "" if key == "fine" else key for key, cases in groups.items() for case in cases}
    assert len(verdicts) == sum(map(len, groups.values()))
    return verdicts, groups


async def misjudged(flat, verdicts, cases, agrees):
    found, wrong = await flat.judge(cases), []
    for name, verdict in verdicts.items():
        sent, complaints = await flat.run(name)
        if found[name] != verdict or not agrees(name, verdict, sent, complaints):
            wrong.append(f"{name}: {found[name]!r} for {verdict!r}; {flat.told[name]!r}; {complaints[:1]}")
    return "\n".join(wrong)


async def test_an_error_raises_and_a_near_miss_renders(flat):
    def agrees(_, verdict, sent, complaints):
        return not sent if verdict.startswith("error") else verdict or (sent and not complaints)

    verdicts, _ = table("messages")
    cases = {each: [{"action": "notify.phone", "data": {"message": each}}] for each in verdicts}
    assert not (wrong := await misjudged(flat, verdicts, cases, agrees)), wrong


async def test_a_constant_condition_has_the_outcome_that_is_said(flat):
    def agrees(template, verdict, sent, complaints):
        whole = verdict and "elif" not in template
        return not complaints and (not whole or sent == verdict.endswith("constant_condition"))

    verdicts, _ = table("conditions")
    cases = {each: {"conditions": [each]} for each in verdicts}
    assert not (wrong := await misjudged(flat, verdicts, cases, agrees)), wrong


@pytest.mark.parametrize("name", sorted({path.stem for path in FOLDER.iterdir()} - {*TEMPLATES}))
async def test_an_error_fails_and_a_near_miss_runs(flat, name):
    def agrees(case, verdict, _, complaints):
        """A name that ends in `silently` or `noisily` says that the log does not show the verdict."""
        if verdict.startswith("error") and "triggers" not in cases[case]:
            return bool(complaints) != case.endswith("silently")
        return verdict or case.endswith("noisily") or not complaints

    verdicts, groups = table(name)
    cases = {case: config for group in groups.values() for case, config in group.items()}
    assert not (wrong := await misjudged(flat, verdicts, cases, agrees)), wrong
