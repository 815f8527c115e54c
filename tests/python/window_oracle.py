"""Windows of any rank, worked out in the plainest way."""

import numpy as np


def same_padding(size, span, stride):
    total = max((-(-size // stride) - 1) * stride + span - size, 0)
    return total // 2, total - total // 2


def taps_of(values, window, stride, dilation, padding):
    """[taps, outputs...] as float64, with NaN in the padding. Taps come in row-major order."""
    padded = np.pad(values.astype("float64"), np.maximum(padding, 0), constant_values=np.nan)
    kept = [
        slice(max(-a, 0), n - max(-b, 0)) for (a, b), n in zip(padding, padded.shape, strict=True)
    ]
    spans = [(size - 1) * gap + 1 for size, gap in zip(window, dilation, strict=True)]
    views = np.lib.stride_tricks.sliding_window_view(padded[tuple(kept)], spans)
    views = views[tuple(slice(None, None, step) for step in (*stride, *dilation))]
    return np.moveaxis(views.reshape(*views.shape[: values.ndim], -1), -1, 0)


def reduce_window(kind, values, *geometry):
    """On stored values. Integer means round halves away from zero."""
    taps = taps_of(values, *geometry)
    is_float = values.dtype.kind == "f"
    low, high = (
        (-np.inf, np.inf) if is_float else (np.iinfo(values.dtype).min, np.iinfo(values.dtype).max)
    )
    if kind == "max":
        result = np.fmax.reduce(taps, initial=low)
    elif kind == "min":
        result = np.fmin.reduce(taps, initial=high)
    else:
        result = np.nansum(taps, axis=0)
    if kind == "mean":
        result /= np.maximum(np.isfinite(taps).sum(axis=0), 1)
    if not is_float:
        result = np.clip(np.trunc(result + np.copysign(0.5, result)), low, high)
    return result.astype(values.dtype)
