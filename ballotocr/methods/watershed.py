"""Splitting blobs that touch, at the necks between them."""

import heapq

import numpy as np
from scipy import ndimage

from ballotocr.methods.arrays import Array, ratio

LUMA = np.array([0.299, 0.587, 0.114])


def otsu_threshold(grey: Array) -> float:
    """The level that best parts the values into those below it and the rest."""
    counts, edges = np.histogram(grey, 256)
    below, mass = np.cumsum(counts), np.cumsum(counts * edges[1:])
    between = ratio((mass * below[-1] - below * mass[-1]) ** 2, below * (below[-1] - below))
    return float(edges[1 + between[:-1].argmax()])


def dark_blobs(rgb: Array) -> Array:
    """The dark side of Otsu's threshold, without holes or specks."""
    grey = rgb @ LUMA
    return ndimage.binary_opening(ndimage.binary_fill_holes(grey < otsu_threshold(grey)))


def flood(height: Array, markers: Array, mask: Array) -> Array:
    """Spreads the markers' numbers over the mask, lowest ground first. What they cannot reach is 0."""
    # A border of closed pixels spares the bounds checks, and lists index faster than arrays.
    labels = np.pad(np.where(mask, markers, -1), 1, constant_values=-1)
    stride, ground, flat = labels.shape[1], np.pad(height, 1).ravel().tolist(), labels.ravel().tolist()
    around = [down * stride + across for down in (0, -1, 1) for across in (0, -1, 1)][1:]
    shore = sorted((ground[at], 0, at) for at in np.flatnonzero(labels > 0).tolist())
    while shore:
        _, steps, at = heapq.heappop(shore)
        for offset in around:
            if flat[at + offset] == 0:
                flat[at + offset] = flat[at]
                heapq.heappush(shore, (ground[at + offset], steps + 1, at + offset))
    return np.maximum(np.reshape(flat, labels.shape)[1:-1, 1:-1], 0)


def watershed(mask: Array, smoothing: float = 2.0, spacing: int = 5) -> Array:
    """A number from 1 for each blob of a boolean mask. Blobs' centres are at least `spacing` pixels apart."""
    depth = ndimage.distance_transform_edt(mask)
    smooth = ndimage.gaussian_filter(depth, smoothing) * mask
    peaks = mask & (smooth == ndimage.maximum_filter(smooth, 2 * spacing + 1))
    touching = np.ones((3, 3))
    markers, count = ndimage.label(peaks, touching)
    labels = flood(-depth, markers, mask)
    # A small blob beside a large one has no peak of its own.
    strays = ndimage.label(mask & (labels == 0), touching)[0]
    return np.where(strays > 0, strays + count, labels)
