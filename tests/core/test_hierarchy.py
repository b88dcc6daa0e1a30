import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import random_array

from fenlei.methods.hierarchy import Selection, select
from fenlei.taxonomy import Taxonomy
from fenlei.weights import build_index, multiply
from fenlei_trainer.features import block_of
from fenlei_trainer.pruning import pack

PATHS = st.lists(
    st.lists(st.sampled_from("ab"), min_size=1, max_size=5).map("/".join), min_size=1, max_size=8
)


def chosen(taxonomy, margins, selection, classes=None):
    marked = np.array([classes is None or path in classes for path in taxonomy.paths])
    row = np.array([[margins.get(path, -1) for path in taxonomy.paths]], np.float32)
    return [taxonomy.paths[node] for node in select(row, taxonomy, marked, selection).nodes]


def by_the_paper(positive, t):
    def kept(path):
        above = path.split("/")[:-1]
        run = 0
        while above and "/".join(above) in positive:
            run, above = run + 1, above[:-1]
        return run >= t or not above

    survivors = set(filter(kept, positive))
    return {path for path in survivors if not any(other.startswith(path + "/") for other in survivors)}


@settings(max_examples=400)
@given(PATHS, st.integers(0, 5), st.data())
def test_the_filter_is_the_papers(paths, t, data):
    taxonomy = Taxonomy.from_paths(paths)
    positive = {path for path in taxonomy.paths if data.draw(st.booleans())}
    found = chosen(taxonomy, dict.fromkeys(positive, 1), Selection(t, 0.0, False))
    assert sorted(found) == sorted(by_the_paper(positive, t))


@pytest.mark.parametrize(("t", "expected"), [(0, ["a/b/c"]), (1, ["a/b/c"]), (2, []), (3, [])])
def test_a_wrong_no_at_the_top_blocks_only_a_large_t(t, expected):
    taxonomy = Taxonomy.from_paths(["a/b/c"])
    assert chosen(taxonomy, {"a/b": 1, "a/b/c": 1}, Selection(t, 0.0, False)) == expected


def test_completion_gives_the_best_class_and_an_inner_node_only_where_it_is_one():
    taxonomy, complete = Taxonomy.from_paths(["a/x", "a/y", "b"]), Selection(0, 0.0, True)
    assert chosen(taxonomy, {"b": -0.2}, complete) == ["b"]
    assert chosen(taxonomy, {"a": 1, "a/y": -0.5}, complete, {"a/x", "a/y", "b"}) == ["a/y"]
    assert chosen(taxonomy, {"a": 1, "a/y": -0.5}, complete) == ["a"]
    assert chosen(taxonomy, {"a/x": 0.2, "b": 0.9}, complete) == ["b", "a/x"]


@pytest.mark.parametrize("columns", [1, 16, 37])
def test_the_compiled_product_is_scipys(columns):
    documents = random_array((20, 50), density=0.2, format="csr", dtype=np.float32, rng=1)
    weights = random_array((50, columns), density=0.3, format="csr", rng=2)
    scores = multiply(columns, (block_of(documents), build_index(pack(weights))))
    np.testing.assert_allclose(scores[:, :columns], (documents @ weights).toarray(), atol=1e-3)
