"""From a plain request to an automation, by choosing from a list that is built from the home.

`request` gives phrases; `things`, `descriptions`, `events` and `steps` give the `rows` of candidates;
`matcher` or a `model` chooses; `verify` admits the choice; `assemble` makes the automation.
"""
