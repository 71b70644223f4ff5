"""The names that changes have in JSON."""

from enum import StrEnum


class ChangeKind(StrEnum):
    INSTRUCTION_ADDED = "instruction-added"
    INSTRUCTION_REMOVED = "instruction-removed"
    INSTRUCTION_MOVED = "instruction-moved"
    INSTRUCTION_CHANGED = "instruction-changed"
    RETAIN_ADDED = "retain-added"
    RETAIN_REMOVED = "retain-removed"
    RETAIN_MOVED = "retain-moved"
    RETAIN_CHANGED = "retain-changed"
    RETAIN_RETARGETED = "retain-retargeted"
    RELEASE_ADDED = "release-added"
    RELEASE_REMOVED = "release-removed"
    RELEASE_MOVED = "release-moved"
    RELEASE_CHANGED = "release-changed"
    RELEASE_RETARGETED = "release-retargeted"
    MARKER_ADDED = "marker-added"
    MARKER_REMOVED = "marker-removed"
    MARKER_MOVED = "marker-moved"
    MARKER_CHANGED = "marker-changed"
    MARKER_RETARGETED = "marker-retargeted"

    OWN_TO_BORROW = "own-to-borrow"
    OWN_TO_UNMARKED = "own-to-unmarked"
    BORROW_TO_OWN = "borrow-to-own"
    BORROW_TO_UNMARKED = "borrow-to-unmarked"
    UNMARKED_TO_OWN = "unmarked-to-own"
    UNMARKED_TO_BORROW = "unmarked-to-borrow"

    COUNT_CHANGED = "count-changed"
    EDGE_CHANGED = "edge-changed"
    REUSE_INTRODUCED = "reuse-introduced"
    CALL_TO_JUMP = "call-to-jump"

    BLOCK_ADDED = "block-added"
    BLOCK_REMOVED = "block-removed"
    BLOCKS_MERGED = "blocks-merged"
    BLOCK_PARAMETERS_CHANGED = "block-parameters-changed"
    SIGNATURE_CHANGED = "signature-changed"
    ENTRY_CHANGED = "entry-changed"


class AliasChangeKind(StrEnum):
    CREATED = "created"
    JOINED = "joined"
    SPLIT = "split"
    LOST = "lost"
