"""Scores answers against the labelled requests."""


def call_data(request):
    if " -> " not in request:
        return {"request": request}
    conditions, actions = (side.split(" & ") for side in request.split(" -> "))
    return {"raw_config": {"conditions": conditions, "actions": actions}}


def chosen(result):
    """Each candidate's id with the values that differ from its defaults, in the notation of the labels."""
    listed = {row["serialNum"]: row["configs"] for row in result["config_list"]}
    for section, key in (("conditions", "triggerId"), ("actions", "actionId")):
        for item in result["auxiliary_config"][section]:
            for config in item["configs"]:
                defaults = next(c for c in listed[item["serialNum"]] if c[key] == config[key])["params"]
                values = (f" {p['paramId']}={p['value']}" for p in config["params"] if p not in defaults)
                # A button's state changes when it is pressed, so the two triggers mean the same.
                yield config[key].replace("state:input_button.", "button.pressed:input_button.") + "".join(
                    values
                )


def verdict(result, label):
    """`right`, `missed` (no automation for a possible request) or `wrong`.

    A wrong choice for one phrase is wrong even if another phrase stayed unmatched.
    """
    made, choices = "automation" in result, sorted(chosen(result)) if result else []
    if label is None:
        return "wrong" if made else "right"
    wanted = sorted(label)
    if made:
        return "right" if choices == wanted else "wrong"
    return "missed" if set(choices) <= set(wanted) else "wrong"
