"""What wavekit asks for, and the file in which it is answered. messages.ts describes both."""

from __future__ import annotations

import json
import os
from time import monotonic
from typing import TypedDict


class Source(TypedDict):
    file: str | None
    module: str | None
    name: str | None


class SideRequest(TypedDict):
    source: Source
    values: dict[str, str]


class CaseRequest(TypedDict):
    id: str
    values: dict[str, str]
    backward: bool
    sides: list[int]


class Limit(TypedDict):
    absolute: float
    relative: float
    ofScale: float
    ofNoise: float


class Calls(TypedDict):
    least: int
    most: int
    wantedSeconds: float
    longestSeconds: float


class Request(TypedDict):
    sides: list[SideRequest]
    inputs: Source | None
    cases: list[CaseRequest]
    seed: int
    timing: str
    calls: Calls
    limits: dict[str, Limit]
    report: str
    heartbeat: str
    collector: str | None
    cuptiLog: str
    binaries: str | None


HEARTBEAT_SECONDS = 0.1


class Report:
    """Each line is written at once, so that it is there after a crash."""

    def __init__(self, request: Request) -> None:
        self._file = os.open(request["report"], os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        self._heartbeat = request["heartbeat"].encode()
        self._beat_at = monotonic()

    def write(self, event: str, **facts: object) -> None:
        os.write(self._file, json.dumps({"event": event, **facts}).encode() + b"\n")

    def step(self, case: str, side: int, doing: str, at: str | None = None) -> None:
        """Says who is to blame if nothing more is heard, and starts the time limit afresh."""
        self.write("step", case=case, side=side, doing=doing, at=at)
        if monotonic() - self._beat_at > HEARTBEAT_SECONDS:
            os.write(1, self._heartbeat)
            self._beat_at = monotonic()
