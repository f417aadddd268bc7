import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st


def product(rows, weight, bias):
    from ghirbal.estimators.transformer.fast.int16 import Dense
    from ghirbal.estimators.transformer.fast.layout import Affine

    return Dense.of(Affine(weight, bias))(rows)


@settings(max_examples=40)
@given(st.integers(1, 400), st.integers(1, 500), st.integers(1, 70), st.sampled_from([1e-6, 1.0, 1e6]))
def test_products_of_any_shape_match_numpy(height, depth, width, scale):
    rng = np.random.default_rng(0)
    rows, weight, bias = (rng.standard_normal(s, np.float32) for s in ((height, depth), (width, depth), width))
    error = product(rows * scale, weight, bias * scale) / scale - (rows @ weight.T + bias)
    assert np.abs(error).max() < 2e-4 * (depth + 5)


def test_the_worst_rows_do_not_overflow():
    rows = np.array([np.ones(4096), -np.ones(4096), np.eye(4096)[0] * 1e9, np.zeros(4096)], np.float32)
    assert product(rows, rows, np.zeros(4, np.float32)) == pytest.approx(rows @ rows.T, rel=1e-3)


def test_gelu_and_softmax_match_scipy():
    from scipy import special, stats

    from ghirbal.estimators.transformer.fast import kernels

    values = np.append(np.linspace(-12, 12, 998), [-1e6, 1e6]).astype(np.float32).reshape(-1, 10)
    kernels.gelu(activated := values.copy())
    assert activated == pytest.approx(values * stats.norm.cdf(values), abs=1e-5)
    kernels.softmax_down(shares := values.copy(), values.max(axis=0), np.zeros(10, np.float32))
    assert shares == pytest.approx(special.softmax(values, axis=0), abs=1e-5)
