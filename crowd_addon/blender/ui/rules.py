"""Draws the Rules panel, which shows only the fields that apply to the selected rule."""

from bpy.types import Context, Object, Panel, UILayout

from ...core.scenario.behaviors import OF_FLOCKS, behavior_names
from ...core.scenario.kinds import Feature, Kind
from ..extract.minds import can_repeat, takes_clip
from ..extract.references import subject_name, takes_target
from ..properties.kinds import kind_of
from ..properties.rows import active_row, crowd_of
from ..properties.rule import CrowdClipChoice, CrowdRule
from ..properties.settings import active_population
from ..properties.subject import CrowdSubject
from .goals import shape_fields
from .layout import (
    OptionalPart,
    RowList,
    draw_add_and_remove,
    draw_arrows,
    draw_form,
    draw_list,
    draw_paragraph,
)

_TRIGGER_FIELDS = {
    "FRAME": ("frame",),
    "ENTER": ("area",),
    "ARRIVE": ("reached",),
    "DRIVE": ("when_drive", "level"),
    "FACT": ("when_fact",),
    "EVERY": ("interval",),
    "NEAR": ("distance", "other_state"),
}
_USUAL_TARGETS = {"SEE": "what they see", "NEAR": "the one who is near", "HIT": "the attacker"}
_OUTCOME_FIELDS = {"FACT": ("fact",), "SPEED": ("speed", "duration"), "DRIVE": ("drive", "amount")}


def summary_of(rule: CrowdRule) -> str:
    """Return a short label for a rule, such as "Sees Fire: flee"."""

    def named(member: Object | None) -> str:
        return member.name if member else "?"

    when = {
        "START": "At the start",
        "FRAME": f"Frame {rule.frame}",
        "MARKER": f"At {rule.marker or '?'}",
        "ENTER": f"Enters {named(rule.area)}",
        "ARRIVE": f"Reaches {rule.reached.name}" if rule.reached else "Arrives",
        "SEE": f"Sees {subject_name(rule.seen) or '?'}",
        "DRIVE": f"{rule.when_drive.title()} at {rule.level:.2g}",
        "FACT": f"Learns {rule.when_fact or '?'}",
        "EVERY": f"Every {rule.interval:.3g} s",
        "NEAR": f"Near {rule.other_state or rule.near.population or 'anyone'}",
        "HIT": "Is hit",
        "STATE": f"Becomes {rule.when_state or '?'}",
    }
    clips = " or ".join(each.clip or "?" for each in rule.clips or [rule])
    verb = {"CUSTOM": rule.custom_behavior or "?", "PLAY": f"play {clips}"}.get(
        rule.behavior, rule.behavior.lower().replace("_", " ")
    )
    then = {
        "BEHAVIOR": f"{verb} {subject_name(rule.target) if takes_target(rule) else ''}".strip(),
        "GOAL": f"go to {named(rule.goal.target)}",
        "FACT": f"learn {rule.fact or '?'}",
        "SPEED": f"{rule.speed:.3g} m/s",
        "DRIVE": f"{rule.drive.lower()} to {rule.amount:.2g}",
        "STATE": f"become {rule.state or '?'}",
    }
    return f"{when[rule.when]}: {then[rule.then]}"


class CROWD_UL_rules(RowList):
    def draw_row(self, layout: UILayout, item: CrowdRule) -> None:
        row = layout.row(align=True)
        row.active = item.enabled
        row.label(text=item.name or summary_of(item))
        layout.prop(item, "enabled", text="")


class CROWD_UL_rule_clips(RowList):
    def draw_row(self, layout: UILayout, item: CrowdClipChoice) -> None:
        row = layout.split(factor=0.65, align=True)
        row.prop(item, "clip", text="")
        row.prop(item, "weight", text="")


class CROWD_PT_rules(OptionalPart, Panel):
    key = "RULES"
    features = (Feature.RULES,)

    def draw(self, context: Context) -> None:
        layout = self.layout
        people = active_population(context.scene)
        buttons = draw_list(layout, people, "rule", rows=3)
        draw_add_and_remove(buttons, "rule")
        buttons.operator("crowd.duplicate_rule", text="", icon="DUPLICATE")
        if len(people.rules) > 1:
            draw_arrows(buttons, "rule")
        if rule := active_row(people, "rule"):
            _draw_trigger(layout.box(), context, rule)
            _draw_outcome(layout.box(), context, rule)
            repeat = ["repeat"] if can_repeat(rule) else []
            form = draw_form(layout, rule, "probability", "delay", "delay_spread", *repeat)
            if people.states or rule.in_state:
                form.prop_search(rule, "in_state", people, "states")
            form.prop(rule, "name")


def _draw_trigger(layout: UILayout, context: Context, rule: CrowdRule) -> None:
    form = draw_form(layout, rule, "when", *_TRIGGER_FIELDS.get(rule.when, ()))
    if rule.when == "MARKER":
        form.prop_search(rule, "marker", context.scene, "timeline_markers", icon="MARKER_HLT")
    elif rule.when == "SEE":
        _draw_subject(form, rule.seen, "What")
    elif rule.when == "NEAR":
        form.prop_search(rule.near, "population", crowd_of(rule), "populations", icon="COMMUNITY")
    elif rule.when == "STATE":
        form.prop_search(rule, "when_state", active_population(context.scene), "states")


def _draw_outcome(layout: UILayout, context: Context, rule: CrowdRule) -> None:
    form = draw_form(layout, rule, "then", *_OUTCOME_FIELDS.get(rule.then, ()))
    if rule.then == "GOAL":
        goal = rule.goal
        fields = [*shape_fields(goal), "needs", "wait"] if goal.target else []
        draw_form(form, goal, "target", *fields).row().prop(goal, "then", text="There", expand=True)
    elif rule.then == "STATE":
        form.prop_search(rule, "state", active_population(context.scene), "states")
    elif rule.then == "BEHAVIOR":
        form.prop(rule, "behavior")
        is_flock = kind_of(active_population(context.scene)) is Kind.FLOCK
        if is_flock and rule.behavior.lower() not in OF_FLOCKS:
            names = (layout.enum_item_name(rule, "behavior", x.upper()) for x in OF_FLOCKS)
            draw_paragraph(layout, context, f"A flock takes only {', '.join(names)}", "ERROR")
            return
        if rule.behavior == "CUSTOM":
            form.prop(rule, "custom_behavior")
        if takes_target(rule):
            _draw_subject(form, rule.target, "Target")
        if takes_clip(rule):
            _draw_clips(form, rule)
        form.prop(rule, "duration")
        if rule.when in _USUAL_TARGETS and takes_target(rule) and not subject_name(rule.target):
            draw_paragraph(layout, context, f"The target is {_USUAL_TARGETS[rule.when]}", "INFO")
        if rule.behavior == "CUSTOM" and rule.custom_behavior not in behavior_names():
            draw_paragraph(layout, context, "Run the script that registers it", "ERROR")


def _draw_clips(form: UILayout, rule: CrowdRule) -> None:
    """Draw a rule's one clip, or else its list of clips with their weights."""
    if rule.clips:
        draw_add_and_remove(draw_list(form, rule, "clip", look="rule_clip"), "rule_clip")
    else:
        row = form.row(align=True)
        row.prop(rule, "clip")
        row.operator("crowd.add_rule_clip", text="", icon="ADD")


def _draw_subject(form: UILayout, subject: CrowdSubject, label: str) -> None:
    row = form.row(align=True)
    if subject.kind == "OBJECT":
        row.prop(subject, "object", text=label)
    else:
        crowd = crowd_of(subject)
        row.prop_search(subject, "population", crowd, "populations", text=label, icon="COMMUNITY")
    row.prop(subject, "kind", text="", icon_only=True)


CLASSES = (CROWD_UL_rules, CROWD_UL_rule_clips, CROWD_PT_rules)
