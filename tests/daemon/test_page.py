import math
import zlib

from hypothesis import given
from hypothesis import strategies as st

from regression_exporter.daemon.metrics_page import Block, MetricsPage
from regression_exporter.outputs.prometheus.catalogue import CATALOGUE
from regression_exporter.outputs.prometheus.series import Tombstones, merged, render

NAMES = ["regression_mae", "regression_segment_mae", "regression_up", "regression_refreshes_total"]
ODD_TEXT = st.text(st.sampled_from(' \n\r\\"{},#é1a'), max_size=6)


def model_series(model):
    def samples(name):
        labels = st.tuples(st.just(model), *[ODD_TEXT] * (len(CATALOGUE[name].labels) - 1))
        return st.dictionaries(labels, st.floats(), min_size=1, max_size=4)

    return st.fixed_dictionaries({}, optional={name: samples(name) for name in NAMES})


def rendered_whole(parts):
    series = merged(parts)
    return render({name: series[name] for name in CATALOGUE if name in series})


@given(st.tuples(*map(model_series, "abc")))
def test_a_pieced_page_equals_one_rendered_whole_and_is_a_single_gzip_stream(parts):
    page = MetricsPage(tuple(map(Block.of, parts)))
    assert page.text == rendered_whole(parts)
    inflater = zlib.decompressobj(wbits=31)
    assert inflater.decompress(page.gzipped) == page.text
    assert inflater.eof and not inflater.unused_data


@given(model_series("a"))
def test_blanking_changes_every_value_and_no_label(series):
    undefined = {name: dict.fromkeys(values, math.nan) for name, values in series.items()}
    assert MetricsPage((Block.of(series).blanked,)).text == rendered_whole([undefined])


@given(model_series("a"), model_series("a"), st.data())
def test_a_block_is_the_same_whatever_it_follows(before, others, data):
    same_labels = {name: {labels: data.draw(st.floats()) for labels in one} for name, one in before.items()}
    series = same_labels | others
    assert MetricsPage((Block.of(before).followed_by(series),)).text == rendered_whole([series])


def test_a_tombstone_lasts_five_minutes_unless_its_series_returns():
    tombstones = Tombstones()

    def gone(now, *labels):
        after = tombstones.after({"m": {(label,): 1.0 for label in labels}}, now).get("m", {})
        assert all(map(math.isnan, after.values()))
        return sorted(label for (label,) in after)

    assert gone(0, "a", "b", "c") == []
    assert gone(1000, "a") == ["b", "c"]
    assert gone(1299, "b") == ["a", "c"]
    assert gone(1300, "b") == ["a"]
    assert gone(1599, "b") == []
