"""Random boxes and scores for TFLite_Detection_PostProcess, and what should become of them."""

import numpy as np

from modelkit.tensors import Quantization
from sequence_case import STEPS, generator

NAME = "TFLite_Detection_PostProcess"
_SCALES = {"y_scale": 10.0, "x_scale": 8.0, "h_scale": 5.0, "w_scale": 4.0}


def _stored(values, dtype, scale, zero_point=0):
    """The array as a tensor holds it, its quantisation, and the numbers that it then stands for."""
    if dtype == "float32":
        return values.astype(dtype), None, values.astype(dtype).astype("float64")
    steps = np.clip(np.round(values / scale) + zero_point, 0, 255)
    shift = 128 if dtype == "int8" else 0
    quantization = Quantization(scale, zero_point - shift)
    return (steps - shift).astype(dtype), quantization, (steps - zero_point) * scale


def _overlap(a, b):
    sides = np.maximum(np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2]), 0)
    return sides.prod() / ((a[2:] - a[:2]).prod() + (b[2:] - b[:2]).prod() - sides.prod())


def _suppress(boxes, scores, most, options):
    kept = []
    for index in np.argsort(-scores, kind="stable"):
        hidden = any(_overlap(boxes[index], boxes[k]) > options["nms_iou_threshold"] for k in kept)
        if scores[index] >= options["nms_score_threshold"] and not hidden and len(kept) < most:
            kept.append(index)
    return kept


def _detect(encodings, scores, anchors, options):
    moves = encodings / list(_SCALES.values())
    centres = moves[:, :2] * anchors[:, 2:] + anchors[:, :2]
    halves = np.exp(moves[:, 2:]) * anchors[:, 2:] / 2
    boxes = np.hstack([centres - halves, centres + halves])
    scores = scores[:, -options["num_classes"] :]
    most, each = options["max_detections"], options["max_classes_per_detection"]
    if options["use_regular_nms"]:
        found = [
            (box, label)
            for label, column in enumerate(scores.T)
            for box in _suppress(boxes, column, options["detections_per_class"], options)
        ]
        found = sorted(found, key=lambda pair: -scores[pair])[:most]
        count = len(found)
    else:
        kept = _suppress(boxes, scores.max(axis=1), most, options)
        found = [(k, label) for k in kept for label in np.argsort(-scores[k], kind="stable")[:each]]
        count = len(kept)
    table = np.zeros((1, most * each, 6), "float32")
    for row, (box, label) in enumerate(found):
        table[0, row] = [*boxes[box], label, scores[box, label]]
    return table[..., :4], table[..., 4], table[..., 5], np.float32([count])


def detection(case, dtype):
    count, classes = case.pick(1, 7, 60), case.between(1, 5)
    by_class = case.chance(0.5)
    options = {
        **_SCALES,
        "num_classes": classes,
        "max_detections": case.pick(1, 4, 10),
        "max_classes_per_detection": 1 if by_class else case.between(1, classes),
        "use_regular_nms": by_class,
        "detections_per_class": case.pick(1, 3, 100),
        "nms_score_threshold": case.pick(0.0, 0.5, 0.875),
        "nms_iou_threshold": case.pick(0.13, 0.51, 1.0),
    }
    encodings = _stored(case.rng.normal(0, 2, (STEPS, 1, count, 4)), dtype, 1 / 16, 128)
    columns = classes + case.between(0, 1)
    # Few values, so that there are ties.
    scores = _stored(case.rng.integers(0, 32, (STEPS, 1, count, columns)) / 32, dtype, 1 / 256)
    anchors = _stored(case.rng.uniform(0.1, 0.9, (count, 4)), dtype, 1 / 256)
    steps = [
        _detect(e[0], s[0], anchors[2], options)
        for e, s in zip(encodings[2], scores[2], strict=True)
    ]
    case.expected = [np.stack(each) for each in zip(*steps, strict=True)]
    inputs = [case.feed(*encodings[:2]), case.feed(*scores[:2]), case.graph.constant(*anchors[:2])]
    shapeless = case.chance(0.3)
    outputs = [(() if shapeless else each.shape[1:], "float32") for each in case.expected]
    return case.custom(NAME, inputs, outputs, **options)


GENERATORS = {(NAME, dtype): generator(detection, dtype) for dtype in ("float32", "int8", "uint8")}
