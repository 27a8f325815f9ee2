"""What the structs' `uint32_t` members stand for, where that is not a number. The ABI has no bools or enums.

The bindings' public types follow from these tables and never change, so no rewording of a comment may decide them.
"""

import re

from .model import Api, Struct, Variable

_SWITCHES = {
    "nr_client_config": ("fixed_budget", "loads_levels"),
    "nr_client_step": ("replay", "restored"),
    "nr_clip_config": ("all_entities", "messages"),
    "nr_connection_stats": ("fast_clock", "loading"),
    "nr_correction": ("had_input",),
    "nr_entity_config": ("prediction",),
    "nr_entity_stats": ("silent",),
    "nr_event": ("has_entity", "repeated"),
    "nr_hit": ("has_teleported",),
    "nr_hit_filter": ("ignore",),
    "nr_input_info": ("real", "view_clamped", "carried"),
    "nr_input_queue_stats": ("fast_clock",),
    "nr_input_report": ("real", "has_input_tick"),
    "nr_input_sender_config": ("send_views",),
    "nr_predictor_stats": ("easing",),
    "nr_recorded_field": ("in_list",),
    "nr_recorder_stats": ("recording",),
    "nr_recording_config": ("salvage",),
    "nr_replica_info": ("visible",),
    "nr_server_config": ("fixed_budget", "approve_clients", "stagger_snapshots", "compact_snapshots"),
    "nr_rewind_info": ("has_teleported", "has_despawned"),
    "nr_step_info": ("replay",),
    "nr_type_config": ("keep_history", "forward_inputs", "predict_spawns"),
    "nr_viewer_stats": ("waiting", "ended"),
}
_CHOICES = {
    "nr_client_stats": {"state": "NR_CLIENT_", "reason": "NR_REASON_"},
    "nr_clip_config": {"reveal": "NR_REVEAL_"},
    "nr_correction": {"source": "NR_CORRECTION_"},
    "nr_event": {
        "kind": "NR_EVENT_",
        "reason": "NR_REASON_",
        "mode": "NR_MODE_",
        "previous_mode": "NR_MODE_",
        "departure": "NR_DEPARTURE_",
    },
    "nr_field": {"kind": "NR_KIND_", "blend": "NR_BLEND_", "scope": "NR_SCOPE_", "input_role": "NR_INPUT_"},
    "nr_input_queue_config": {"missing_input": "NR_MISSING_"},
    "nr_recorded_field": {"kind": "NR_KIND_", "scope": "NR_SCOPE_"},
    "nr_recording_info": {"recorded_by": "NR_RECORDED_BY_"},
    "nr_replica_info": {"mode": "NR_MODE_"},
    "nr_server_config": {"missing_input": "NR_MISSING_"},
    "nr_shape": {"kind": "NR_SHAPE_"},
    "nr_type_config": {
        "owner_mode": "NR_MODE_",
        "other_mode": "NR_MODE_",
        "visibility": "NR_VISIBILITY_",
        "team_visibility": "NR_VISIBILITY_",
    },
}
_OPTIONAL_CLIENTS = {
    "nr_client_stats": ("client_id",),
    "nr_event": ("client", "previous_owner"),
    "nr_replica_info": ("owner",),
    "nr_viewer_stats": ("followed",),
}
_TABLES = (_SWITCHES, _CHOICES, _OPTIONAL_CLIENTS)

_READS_AS_NO_NUMBER = re.compile(r"^[01] (?!means)|`NR_\w+_`\s+constant|`NR_NO_CLIENT`")


def is_switch(struct: Struct, member: Variable) -> bool:
    return member.name in _SWITCHES.get(struct.name, ())


def family_of(struct: Struct, member: Variable) -> str | None:
    """The prefix of the constants that a member holds one of."""
    return _CHOICES.get(struct.name, {}).get(member.name)


def is_optional_client(struct: Struct, member: Variable) -> bool:
    return member.name in _OPTIONAL_CLIENTS.get(struct.name, ())


def switch_doc(doc: str, true: str, false: str) -> str:
    """A switch's comment, with a language's own words for 1 and 0."""
    return re.sub(r"\b[01]\b(?!\.\d)", lambda match: true if match[0] == "1" else false, doc)


def check(api: Api) -> None:
    """Raises ValueError if a table names no member, or lacks one whose comment suggests that it belongs there."""
    listed = {f"{struct}.{member}" for table in _TABLES for struct, members in table.items() for member in members}
    docs = {
        f"{struct.name}.{member.name}": member.doc
        for struct in api.structs
        for member in struct.members
        if member.type.name == "uint32_t"
    }
    if stale := listed - docs.keys():
        raise ValueError(f"tools/bindgen/meanings.py lists {min(stale)}, which is no uint32_t of the header")
    for name, doc in docs.items():
        if name not in listed and _READS_AS_NO_NUMBER.search(doc):
            raise ValueError(f"{name} reads as a switch, a choice or a client: list it in tools/bindgen/meanings.py")
