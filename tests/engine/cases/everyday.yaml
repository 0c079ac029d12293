# Faults that working homes have, each beside a spelling that works.
error broken_template:
  a state in a time trigger: {triggers: [{trigger: time, at: "{{ states('input_datetime.wake') }}"}]}
  a state in a trigger's event data: {triggers: [{trigger: event, event_type: tap, event_data: {level: "{{ states.sensor.heat.state }}"}}]}
  the time in trigger_variables: {trigger_variables: {hour: "{{ now().hour }}"}, triggers: [{trigger: event, event_type: tap}]}
  a test in a trigger's enabled: {triggers: [{trigger: event, event_type: tap, enabled: "{{ 'light.hall' is is_state('on') }}"}]}
  a state in awaited event data: [{wait_for_trigger: [{trigger: event, event_type: tap, event_data: {level: "{{ 'sensor.heat' | has_value }}"}}]}]
  for_each over a range: [{repeat: {for_each: "{{ range(2) }}", sequence: [&hi {action: notify.phone, data: {message: Hi}}]}}]
  for_each over state objects: [{repeat: {for_each: "{{ expand('light.hall', 'light.desk') | list }}", sequence: [*hi]}}]
  a state object in a variable is text: {variables: {door: "{{ trigger.to_state }}"}, actions: [{delay: "{{ door.attributes.wait }}"}]}
  a time without a zone is compared: [{condition: "{{ strptime(states('input_datetime.wake'), '%H:%M:%S') < now().replace(hour=0) }}"}]
  a time without a zone is subtracted: [{delay: "{{ (now() - strptime(states('input_datetime.wake'), '%H:%M:%S')).seconds }}"}]
  a key of a key of a blank: {variables: {summary: ""}, actions: [{action: notify.phone, data: {message: "{{ summary.data.text }}"}}]}
  quotation marks round a computed target: [{action: light.turn_on, target: {entity_id: "\"{{ states.light | map(attribute='entity_id') | list }}\""}}]
warning unknown_attribute:
  an attribute that a template sensor does not define:
    home: {template: [{sensor: [{name: Doors, state: 1, attributes: {members: "{{ [] }}"}}]}, {sensor: [{name: Any, state: 1, attributes: "{{ {'a': 1} }}"}]}]}
    actions: [{action: notify.phone, data: {message: "Open: {{ state_attr('sensor.doors', 'items') or [] }}"}}]
  an attribute that no timer has: [{action: notify.phone, data: {message: "Left: {{ states.timer.egg.attributes.remaining_time | default('') }}"}}]
  a trigger on a removed attribute: {triggers: [{trigger: state, entity_id: weather.home, attribute: forecast}]}
warning invalid_action:
  a trigger's entity that no step serves:
    triggers: &mixed [{trigger: state, entity_id: cover.blind, to: open}, {trigger: state, entity_id: light.desk, to: "on"}]
    actions: [&close {action: cover.close_cover, target: {entity_id: "{{ trigger.entity_id }}"}}]
warning idle_trigger:
  a listed entity that the conditions rule out:
    triggers: [{trigger: state, entity_id: [switch.pump, light.desk], to: "on"}]
    conditions: [&pump_off {condition: state, entity_id: switch.pump, state: "off"}]
error unknown_entity:
  a missing entity in an automation without triggers: {triggers: [], actions: [{action: light.turn_on, target: {entity_id: light.attic}}]}
warning broken_template:
  a field of the state as an attribute: [{action: notify.phone, data: {message: "Since {{ state_attr('switch.pump', 'last_changed') }}"}}]
  the forecast as an attribute: [{action: notify.phone, data: {message: "{{ state_attr('weather.home', 'forecast')[0].condition }}"}}]
  a default for an attribute of a field:
    home: {script: {level: {fields: {what: {}}, sequence: [{action: notify.phone, data: {message: "{{ state_attr(what, 'level') | default(0.5) | round(1) }}"}}]}}}
  a reading minus itself:
    variables: {first: "{{ states('sensor.heat') | float(0) }}", second: "{{ states('sensor.heat') | float(0) }}"}
    actions: [{action: notify.phone, data: {message: "Up by {{ second - first }}"}}]
  a loop over one device: {variables: {units: DEVICE}, actions: [{action: notify.phone, data: {message: "Hi {% for each in units %}{{ each }}{% endfor %}"}}]}
  false in quotation marks: {variables: {quiet: "false"}, actions: [{action: notify.phone, data: {message: "{{ 'Psst' if quiet else 'Hi' }}"}}]}
  the unit of a trigger's state: [{action: notify.phone, data: {message: "It is {{ trigger.to_state.state_with_unit }}"}}]
  the length of a missing attribute: {conditions: "{{ state_attr('sensor.heat', 'days') is defined and state_attr('sensor.heat', 'days') | length > 0 }}"}
  no action before another step: [{action: "{% if is_state('light.desk', 'on') %}light.turn_off{% endif %}", target: {entity_id: light.hall}}, *hi]
  the duration of a trigger that has none:
    triggers: &long [&door {trigger: state, entity_id: binary_sensor.door, to: "on"}, {trigger: state, entity_id: binary_sensor.door, to: "on", for: 600}]
    actions: [{action: notify.phone, data: {message: "{{ trigger.for.total_seconds() }}"}}]
note broken_template:
  a default that is never printed: [{action: notify.phone, data: {message: "Playing {{ state_attr('media_player.radio', 'media_title') | default('nothing') }}"}}]
  a key of a blank: {variables: {summary: ""}, actions: [{action: notify.phone, data: {message: "Hi {{ summary.text }}"}}]}
  no action as the last step: [{action: "{% if is_state('light.desk', 'on') %}light.turn_off{% endif %}", target: {entity_id: light.hall}}]
  an author's slip beside a sound input:
    files:
      automation/theirs.yaml: |
        blueprint: {name: Theirs, domain: automation, source_url: "https://example.com/e", input: {lamp: }}
        variables: {lamp: !input lamp}
        triggers: [{trigger: state, entity_id: binary_sensor.door, to: "on"}]
        actions: [{action: notify.phone, data: {message: "It is {{ states(lamp).state }}"}}]
    use_blueprint: {path: theirs.yaml, input: {lamp: light.hall}}
  missing values among alternatives:
    conditions: [{or: ["{{ state_attr('media_player.radio', 'volume_level') | default(0) < 0.5 }}", "{{ state_attr('sensor.heat', 'level') | default(0) < 0.5 }}"]}]
error invalid_action:
  data that is empty text: [{action: notify.phone, data: ""}]
  a text that is too long: {home: {input_text: {pin: {max: 4}}}, actions: [{action: input_text.set_value, target: {entity_id: input_text.pin}, data: {value: abcde}}]}
  a response that is text:
    home: {script: {greet: {sequence: [{variables: {answer: Hi}}, {stop: done, response_variable: answer}]}}}
    actions: [{action: script.greet, response_variable: got}]
warning constant_condition:
  a condition that ends only its branch: [{if: [*pump_off], then: [*hi, {condition: state, entity_id: light.desk, state: "on"}]}, *hi]
  a condition beside what it should guard: [{parallel: [*pump_off, *hi]}, *hi]
  times that cover the day: {conditions: [{or: [{condition: time, after: "18:00:00"}, {condition: time, before: "22:00:00"}]}]}
  not this or not that: {conditions: [{or: [{not: [&away {condition: state, entity_id: input_select.mode, state: Away}]}, {not: [&night {condition: state, entity_id: input_select.mode, state: Night}]}]}]}
  a bound that every trigger gives:
    triggers: &bounds [{trigger: numeric_state, entity_id: sensor.heat, above: 25}, {trigger: numeric_state, entity_id: sensor.heat, below: 5}]
    actions: [{action: notify.phone, data: {message: "{{ 'Hot' if trigger.above is defined else 'Cold' }}"}}]
warning impossible_condition:
  the bare state of a field:
    home: {script: {bare: {fields: {what: {}}, sequence: [{if: "{{ states(what) }}", then: [*hi]}]}}}
  a range of the clock that others cover:
    - {action: notify.phone, data: {message: "{% set t = now().strftime('%H:%M') %}{% if t < '06:00' %}a{% elif t <= '08:59' %}b{% elif t < '09:00' %}c{% else %}d{% endif %}"}}
  an else that the conditions rule out: {conditions: [*away], actions: [{if: [*away], then: [*hi], else: [*hi]}]}
  an option after others that leave nothing:
    conditions: [{or: [*away, *night]}]
    actions: [{choose: [{conditions: [*away], sequence: [*hi]}, {conditions: [*night], sequence: [*hi]}, {conditions: [{condition: state, entity_id: input_select.mode, state: Home}], sequence: [*hi]}]}]
warning missed_trigger:
  a wait for the event of a finished script:
    home: {script: {ask: {sequence: [{event: answered}]}}}
    actions: [{action: script.ask}, {wait_for_trigger: [{trigger: event, event_type: answered}], timeout: 0.001}]
  a wait for the helper that was just set:
    - {action: input_boolean.turn_on, target: {entity_id: input_boolean.guest}}
    - {wait_for_trigger: [{trigger: state, entity_id: input_boolean.guest, to: "on"}], timeout: 0.001}
  a field that state_changed lacks: {triggers: [{trigger: event, event_type: state_changed, event_data: {entity_id: light.desk, domain: light}}]}
  a timer as an event type: {triggers: [{trigger: event, event_type: timer.egg}]}
  a wait for no entity: [{wait_for_trigger: [{trigger: state, entity_id: []}]}]
warning impossible_state:
  a person who is away: {triggers: [{trigger: state, entity_id: person.ann, to: away}]}
  a second spelling with an id of its own: {triggers: [*door, {trigger: state, entity_id: binary_sensor.door, to: open, id: wide}]}
note impossible_state:
  a second spelling: {triggers: [*door, {trigger: state, entity_id: binary_sensor.door, to: open}]}
fine:
  a variable in a time trigger: {trigger_variables: {wake: input_datetime.wake}, triggers: [{trigger: time, at: "{{ wake | lower }}"}]}
  a state in a trigger's own variables: {triggers: [{trigger: event, event_type: tap, variables: {level: "{{ states('sensor.heat') }}"}}]}
  a state in a trigger's duration: {triggers: [{trigger: state, entity_id: light.desk, for: "{{ states('input_number.level') }}"}]}
  for_each over a listed range: [{repeat: {for_each: "{{ range(2) | list }}", sequence: [*hi]}}]
  for_each over entity ids: [{repeat: {for_each: "{{ expand('light.hall', 'light.desk') | map(attribute='entity_id') | list }}", sequence: [*hi]}}]
  a time that is given a zone: [{condition: "{{ strptime(states('input_datetime.wake'), '%H:%M:%S') | as_local < now() }}"}]
  two times without a zone: [{condition: "{{ strptime(states('input_datetime.wake'), '%H:%M:%S') < now().replace(tzinfo=none) }}"}]
  the unit of a live state: [{action: notify.phone, data: {message: "It is {{ states.sensor.heat.state_with_unit }}"}}]
  a duration that is read only later:
    triggers: *long
    actions: [{action: notify.phone, data: {message: "{{ 'Open' if now() - states.binary_sensor.door.last_changed < timedelta(minutes=5) else trigger.for.total_seconds() }}"}}]
  a text that just fits: [{action: input_text.set_value, target: {entity_id: input_text.pin}, data: {value: abcd}}]
  a response that nobody asks for: [{action: script.greet}]
  times that span midnight: {conditions: [{or: [{condition: time, after: "22:00:00"}, {condition: time, before: "06:00:00"}]}]}
  this or that: {conditions: [{or: [*away, *night]}]}
  a bound that is tested for none: {triggers: *bounds, actions: [{action: notify.phone, data: {message: "{{ 'Hot' if trigger.above is not none else 'Cold' }}"}}]}
  a default just in case: [{choose: [{conditions: [*away], sequence: [*hi]}, {conditions: [{not: [*away]}], sequence: [*hi]}], default: [*hi]}]
  a timer's own event: {triggers: [{trigger: event, event_type: timer.finished, event_data: {entity_id: timer.egg}}]}
  a wait for no entity that times out: [{wait_for_trigger: [{trigger: state, entity_id: []}], timeout: 0.001}]
  a delay as a printed mapping: [{delay: "{{ {'seconds': states('counter.visits') | int(0)} }}"}]
  attributes that a template sensor has: [{action: notify.phone, data: {message: "Hi {{ state_attr('sensor.doors', 'members') }} {{ state_attr('sensor.doors', 'icon') }}"}}]
  an attribute of a sensor that computes their names: [{action: notify.phone, data: {message: "Hi {{ state_attr('sensor.any', 'items') }}"}}]
  an attribute that only a running timer has: [{action: notify.phone, data: {message: "Hi {{ state_attr('timer.egg', 'finishes_at') }}"}}]
  an attribute that one of several has: [{action: notify.phone, data: {message: "Hi {% for each in ['timer.egg', 'light.hall'] %}{{ state_attr(each, 'brightness') }}{% endfor %}"}}]
  a trigger's entity that another step serves:
    triggers: *mixed
    actions: [*close, {action: light.turn_off, target: {entity_id: "{{ trigger.entity_id }}"}}]
  listed entities that the conditions allow: {triggers: [{trigger: state, entity_id: [switch.pump, light.desk], to: "off"}], conditions: [*pump_off]}
  a reading minus one from before a wait:
    variables: {first: "{{ states('sensor.heat') | float(0) }}"}
    actions: [{delay: 0.001}, {action: notify.phone, data: {message: "Up by {{ states('sensor.heat') | float(0) - first }}"}}]
  false as text that is expected: {variables: {quiet: "false"}, actions: [{action: notify.phone, data: {message: "{{ 'Psst' if quiet and quiet != 'false' else 'Hi' }}"}}]}
  a default that replaces none: [{action: notify.phone, data: {message: "Playing {{ state_attr('media_player.radio', 'media_title') | default('nothing', true) }}"}}]
  a condition in the middle of a branch: [{if: [*pump_off], then: [{condition: state, entity_id: light.desk, state: "off"}, *hi]}, *hi]
  ranges of the clock that leave a minute:
    - {action: notify.phone, data: {message: "{% set t = now().strftime('%H:%M') %}{% if t < '06:00' %}a{% elif t < '08:59' %}b{% elif t < '09:00' %}c{% else %}d{% endif %}"}}
  quotation marks that make a list: [{action: light.turn_on, target: {entity_id: "[\"{{ states.light | map(attribute='entity_id') | join('\", \"') }}\"]"}}]
  a wait for the run's own event: [{event: replaced}, {wait_for_trigger: [{trigger: event, event_type: replaced}], timeout: 0.001}]
  a person in a zone: {triggers: [{trigger: state, entity_id: person.ann, to: Work}]}
