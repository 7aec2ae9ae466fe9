"""Pictures as working and failed cameras give them."""

import cv2
import numpy as np


def noisy(levels, deviation):
    """Return 320 by 240 RGB, with independent noise in each channel."""
    noise = np.random.default_rng(0).normal(0, deviation, (240, 320, 3))
    return np.rint(levels + noise).clip(0, 255).astype(np.uint8)


def through_jpeg(picture):
    return cv2.imdecode(cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 75])[1], 1)


def _room():
    room = np.full((240, 320, 3), (150, 148, 144), np.uint8)
    room[:60] = 205, 205, 200
    cv2.circle(room, (90, 130), 24, (210, 30, 30), cv2.FILLED)
    cv2.circle(room, (240, 150), 18, (30, 190, 50), cv2.FILLED)
    return noisy(room, 2)


ROOM, COVERED, GLARE = _room(), noisy(6, 3), noisy(255, 0)
MONO = np.dstack([cv2.cvtColor(ROOM, cv2.COLOR_RGB2GRAY)] * 3)
