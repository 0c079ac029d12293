"""Turns a request in plain language into an automation, by choosing from candidates built from the home.

`parse` splits it into phrases, `candidates` lists what each can mean, `match` chooses and verifies, and
`assemble` builds the automation.
"""
