"""Explains why an entity never has an attribute that a template, a trigger or a condition reads."""

from ...domains.attributes import STATE_FIELDS, unusual_attributes
from ...domains.states import domain_of
from ...model.catalog import Catalog
from ...model.facts import Misspelling
from ...model.findings import Severity
from ...model.flaws import Flaw
from ...model.messages import NamedTarget, quoted, text
from ...near_matches import FAIR, nearest

UNKNOWN_ATTRIBUTE = "unknown_attribute"


def is_unusual(entity_id: str, attribute: str) -> bool:
    """Whether an attribute is one that was removed, or a field of the state, whichever entity is read."""
    return attribute in unusual_attributes(domain_of(entity_id))


def missing_attribute(catalog: Catalog, entity_id: str, attribute: str) -> Flaw | None:
    """Return a flaw if the entity is known never to have this attribute."""
    entity, suggestion = catalog[entity_id], None
    may_have = entity.attributes is None or attribute in entity.attributes
    if is_unusual(entity_id, attribute) and attribute not in (entity.attributes or entity.unusual):
        kind = "is_a_field" if attribute in STATE_FIELDS else f"left_{domain_of(entity_id)}"
        advice = text(f"attribute_{kind}_advice", entity=entity_id, attribute=attribute)
    elif may_have:
        return None
    else:
        suggestion = nearest(attribute, sorted(entity.attributes or ()), FAIR)
        advice = (
            text("did_you_mean", name=quoted(suggestion)) if suggestion else text("unknown_attribute_advice")
        )
    return Flaw(
        UNKNOWN_ATTRIBUTE,
        f"{entity_id} {attribute}",
        text("lacks_attribute", entity=NamedTarget(entity_id), attribute=quoted(attribute)),
        Severity.WARNING,
        advice,
        {"entity": entity_id, "attribute": attribute, "suggestion": suggestion},
        values=(entity_id,),
        fact=Misspelling("attribute", attribute, suggestion),
    )
