"""A small run of the simulation: enough to show a kind of reference that is noisy or blind."""

from end_to_end.reference_kinds import rates


def test_each_kind_of_reference_is_quiet_and_finds_faults(tmp_path):
    found = rates(tmp_path, tables=2, quiet_days=5)
    for kind, shares in found.items():
        assert shares["false drift"] <= 0.2, kind
        assert shares["false quality"] <= 0.1, kind
        assert shares["false segment"] <= 0.1, kind
        assert shares["quality found"] == 1, kind
    # The other two kinds have just one day of rows to go by, and `prediction` has the very same features.
    for kind in ("period", "moving", "query", "file"):
        assert (found[kind]["drift found"], found[kind]["segment found"]) == (1, 1), kind
    assert found["query"] == found["file"]
    assert found["prediction"]["drift found"] == 0
