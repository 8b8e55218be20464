"""The benchmark's check of two outputs can fail."""

import pytest

from benchmark import instr_text


def profile(counts="5", values=("a:3", "b:2")):
    return instr_text.parse("\n".join([":ir", "f", "7", "1", counts, "1", "0", "1", str(len(values)), *values, "", ""]))


def test_order_and_split_unknown_targets_do_not_count():
    assert instr_text.differences(profile(values=("b:2", "a:3")), profile(values=("a:1", "a:2", "b:2"))) == []


@pytest.mark.parametrize("other", [profile(counts="6"), profile(values=("a:3",)), instr_text.parse(":ir\n")])
def test_any_other_difference_does(other):
    assert instr_text.differences(profile(), other) != []


def test_a_full_site_may_only_gain_on_upstream():
    full = [f"v{i}:5" for i in range(255)]
    assert instr_text.differences(profile(values=full), profile(values=["other:4", *full[1:]])) == []
    assert instr_text.differences(profile(values=full), profile(values=["other:6", "v1:1", *full[2:]])) != []
