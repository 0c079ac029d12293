# Names and values on their way through an automation.
error undefined_variable:
  set in another template: [{variables: {a: "{% set b = 1 %}{{ b }}"}}, {delay: "{{ b + 1 }}"}]
  read before it is defined: [{variables: {a: "{{ b + 1 }}", b: 1}}]
  repeat after its loop: [{repeat: {count: 1, sequence: [&hi {action: notify.phone, data: {message: Hi}}]}}, {delay: "{{ repeat.index }}"}]
  response that is not stored: [{delay: "{{ answer['weather.home'] }}"}]
error broken_template:
  a time in a variable is text: [{variables: {start: "{{ now() }}"}}, {delay: "{{ (now() - start).total_seconds() }}"}]
  a duration in a variable is text: [{variables: {gap: "{{ timedelta(minutes=5) }}"}}, {delay: "{{ gap.total_seconds() }}"}]
  a time of day in a variable is text: [{variables: {start: "{{ today_at('07:00') }}"}}, {condition: template, value_template: "{{ now() > start }}"}]
  a number in quotes stays text: [{variables: {limit: "20"}}, {condition: template, value_template: "{{ states('sensor.heat') | float(0) > limit }}"}]
  delay with a unit: [{delay: "{{ states('input_number.level') | int }} minutes"}]
  count that is a word: [{repeat: {count: "{{ 'many' }}", sequence: [*hi]}}]
  for_each over text: [{repeat: {for_each: "{{ 'light.hall' }}", sequence: [*hi]}}]
  target without a domain: [{action: light.turn_on, target: {entity_id: "{{ trigger.to_state.object_id }}"}}]
  action without a domain: [{action: "turn_{{ trigger.to_state.state }}", target: {entity_id: light.hall}}]
  data that is no mapping: [{action: notify.phone, data: "{{ 'Hi' }}"}]
  wait.trigger after a template: [{wait_template: "{{ true }}"}, {delay: "{{ wait.trigger.id }}"}]
  text against a number in a wait: [{wait_template: "{{ states('sensor.heat') > 20 }}"}]
  text against a number in a trigger: {triggers: [{trigger: template, value_template: "{{ states('sensor.heat') > 20 }}"}]}
  for with a unit: {triggers: [{trigger: state, entity_id: light.hall, to: "on", for: "{{ states('input_number.level') }} min"}]}
  for that calculates with text: {triggers: [{trigger: state, entity_id: light.hall, to: "on", for: {seconds: "{{ states('input_number.level') - 1 }}"}}]}
warning undefined_variable:
  misspelt: {variables: {message: Hi}, actions: [{action: notify.phone, data: {message: "{{ mesage }}"}}]}
  an automation's variable in a trigger: {variables: {lamp: light.hall}, triggers: [{trigger: template, value_template: "{{ lamp == states('input_text.note') }}"}]}
warning constant_condition:
  text for a boolean: {variables: {dark: "{% if is_state('light.hall', 'off') %}true{% else %}false{% endif %}"}, conditions: ["{{ true if dark else false }}"]}
  true or false between bounds: {conditions: [{condition: numeric_state, entity_id: sensor.heat, below: 5, value_template: "{{ state.state | float(0) < 5 }}"}]}
warning impossible_condition:
  bounds the wrong way round: {conditions: [{condition: numeric_state, entity_id: sensor.heat, above: 25, below: 5}]}
  an option whose conditions are all disabled:
    - choose:
        - {conditions: [{condition: state, entity_id: light.hall, state: "on", enabled: false}], sequence: [*hi]}
        - {conditions: [&away {condition: state, entity_id: input_select.mode, state: Away}], sequence: [*hi]}
warning unknown_trigger_id:
  no trigger ticked: [{if: [{condition: trigger, id: []}], then: [*hi], else: [*hi]}]
warning impossible_state:
  a word that a template sensor never gives:
    home: {template: [{sensor: [{name: washer, state: "{{ 'running' if is_state('switch.pump', 'on') else 'idle' }}"}]}]}
    triggers: [{trigger: state, entity_id: sensor.washer, to: done}]
warning missed_trigger:
  the same press twice: {triggers: [{trigger: state, entity_id: event.remote, attribute: event_type, to: single}]}
  a button that turns on: {triggers: [{trigger: state, entity_id: input_button.bell, to: "on"}]}
  a number as no helper spells it: {triggers: [{trigger: state, entity_id: input_number.level, to: "20"}]}
  a threshold on a word: {triggers: [{trigger: numeric_state, entity_id: light.hall, above: 50}]}
fine:
  a word that a template sensor gives: {triggers: [{trigger: state, entity_id: sensor.washer, to: idle}]}
  a template sensor that passes a state on:
    home: {template: [{sensor: [{name: dryer, state: "{{ states('input_text.note') if is_state('switch.pump', 'on') else 'idle' }}"}]}]}
    triggers: [{trigger: state, entity_id: sensor.dryer, to: done}]
  a press with a release between: {triggers: [{trigger: state, entity_id: event.dimmer, attribute: event_type, to: short_release}]}
  one press after another: {triggers: [{trigger: state, entity_id: event.remote, attribute: event_type, from: single, to: double}]}
  any press: {triggers: [{trigger: state, entity_id: event.remote, not_from: unavailable}], conditions: "{{ trigger.to_state.attributes.event_type == 'single' }}"}
  a button that goes offline: {triggers: [{trigger: state, entity_id: input_button.bell, to: unavailable}]}
  a number as the helper spells it: {triggers: [{trigger: state, entity_id: input_number.level, to: "20.0"}]}
  a threshold on an attribute: {triggers: [{trigger: numeric_state, entity_id: light.hall, attribute: brightness, above: 50}]}
  a threshold on a template: {triggers: [{trigger: numeric_state, entity_id: light.hall, value_template: "{{ state.attributes.brightness | int(0) }}", above: 50}]}
  the last option has only disabled conditions:
    - choose:
        - {conditions: [*away], sequence: [*hi]}
        - {conditions: [{condition: state, entity_id: light.hall, state: "on", enabled: false}], sequence: [*hi]}
  a state in a variable becomes a number: [{variables: {t: "{{ states('sensor.heat') }}"}}, {delay: "{{ t - 21.5 }}"}]
  a formatted number in a variable: [{variables: {t: "{{ '%.1f' % (states('sensor.heat') | float(0)) }}", h: "{{ now().strftime('%Y') }}"}}, {delay: "{{ (t + h) * 0 }}"}]
  a list written as text: [{variables: {all: "[{% for each in states.light %}'{{ each.entity_id }}',{% endfor %}]"}}, {repeat: {for_each: "{{ all + [] }}", sequence: [*hi]}}]
  a mapping written as text: [{variables: {data: "{ \"message\": \"{{ states('sensor.heat') }} now\" }"}}, {action: notify.phone, data: "{{ data }}"}]
  a mapping through to_json: [{variables: {data: "{{ {'message': states('sensor.heat')} | to_json }}"}}, {action: notify.phone, data: {message: "{{ data.message }}"}}]
  a time through a variable: [{variables: {start: "{{ now() }}"}}, {delay: "{{ ((now() - start | as_datetime).total_seconds() * 0) | int }}"}]
  a timestamp through a variable: [{variables: {start: "{{ now().timestamp() }}", then: "{{ as_timestamp(now()) }}"}}, {condition: template, value_template: "{{ now().timestamp() - start + then > 5 }}"}]
  an age through a variable: [{variables: {age: "{{ (now() - states.light.hall.last_changed).total_seconds() }}", short: "{{ (now() - states.light.hall.last_changed).seconds }}"}}, {condition: template, value_template: "{{ age + short > 5 }}"}]
  a duration through a variable: [{variables: {gap: "{{ timedelta(minutes=5) }}"}}, {condition: template, value_template: "{{ now() + as_timedelta(gap) > now() }}"}, {delay: "{{ gap }}"}]
  a duration as text is split: [{variables: {gap: "{{ timedelta(minutes=5) }}", at: "{{ now() }}"}}, {action: notify.phone, data: {message: "{{ gap.split(':')[1] }} {{ at[:10] }} {{ 'At ' + at + gap }}"}}]
  a time left until: [{delay: "{{ [today_at('23:00') - now(), timedelta(0)] | max }}"}]
  a duration from parts: [{delay: "00:{{ '%02d' % (states('input_number.level') | int) }}:00"}, {delay: {minutes: "{{ states('input_number.level') }}"}}, {delay: "{{ {'seconds': 5} }}"}, {delay: "00:0{{ range(1, 5) | random }}:00"}]
  a duration by state: [{delay: "{% if is_state('light.hall', 'on') %}00:05:00{% elif is_state('light.hall', 'off') %}00:01:00{% endif %}"}]
  a duration by trigger: [{delay: "{{ {'on': 5, 'off': 10}[trigger.to_state.state] }}"}]
  True and False become booleans: {variables: {dark: "{% if is_state('light.hall', 'off') %}True{% else %}False{% endif %}"}, conditions: ["{{ not dark }}"]}
  a switch in a variable: {variables: {debug: false, lamps: []}, actions: [{if: "{{ debug }}", then: [{delay: "{{ lamps[0].name }}"}]}, *hi]}
  a value or false: {variables: {lamp: "{{ 'light.hall' if is_state('light.hall', 'on') else false }}"}, actions: [{if: "{{ lamp != false }}", then: [{action: light.turn_off, target: {entity_id: "{{ lamp }}"}}]}]}
  a value or nothing: {variables: {lamp: "{% if is_state('light.desk', 'on') %}light.desk{% endif %}"}, conditions: "{{ lamp | length > 0 }}", actions: [{action: light.turn_off, target: {entity_id: "{{ lamp }}"}}]}
  a value or none tested after a wait: {variables: {level: "{{ 5 if is_state('light.desk', 'on') else none }}"}, actions: [{delay: 1}, {if: "{{ level is not none }}", then: [{delay: "{{ level + 1 }}"}]}]}
  set and read under the same test: [{if: [*away], then: [{variables: {n: 1}}]}, *hi, {if: [*away], then: [{delay: "{{ n + 1 }}"}]}]
  set in each branch: [{if: [*away], then: [{variables: {n: 1}}], else: [{variables: {n: 0}}]}, {delay: "{{ n + 0 }}"}]
  set in a sequence: [{sequence: [{variables: {n: 0}}]}, {delay: "{{ n + 0 }}"}]
  set in parallel: [{parallel: [{variables: {n: 0}}, {sequence: [{variables: {m: 0}}]}]}, {delay: "{{ n + m }}"}]
  set by another parallel branch: [{parallel: [{sequence: [{delay: 1}, {delay: "{{ n + 1 }}"}]}, {variables: {n: 0}}]}]
  set in a loop: [{repeat: {sequence: [{variables: {n: "{{ n | default(0) + 1 }}"}}], until: "{{ n > 2 }}"}}, {delay: "{{ n - 3 }}"}]
  counted down in a loop: [{variables: {n: 2}}, {repeat: {while: "{{ n > 0 and repeat.index < 9 }}", sequence: [{variables: {n: "{{ n - 1 }}"}}]}}]
  none until a loop sets it: [{variables: {best: null}}, {repeat: {for_each: "{{ state_attr('sensor.prices', 'today') }}", sequence: [{variables: {best: "{{ repeat.item }}"}}]}}, {delay: "{{ best - 3 }}"}]
  items with keys: [{repeat: {for_each: [{name: a, n: 1}, {name: b}], sequence: [{action: notify.phone, data: {message: "{{ repeat.item.name }} {{ repeat.item.n | default(0) + repeat.index }} {{ repeat.item.n + 1 if repeat.item.n is defined }}"}}]}}]
  nested loops: [{repeat: {for_each: [a], sequence: [{variables: {outer: "{{ repeat.item }}"}}, {repeat: {count: "{{ states('input_number.level') | int }}", sequence: [{action: notify.phone, data: {message: "{{ outer }} {{ repeat.last }}"}}]}}, {action: notify.phone, data: {message: "{{ repeat.item }}"}}]}}]
  for_each over a split: [{repeat: {for_each: "{{ states('input_text.note').split(',') }}", sequence: [*hi]}}]
  for_each over items: [{repeat: {for_each: "{{ {'a': 1}.items() | list }}", sequence: [{delay: "{{ repeat.item[1] - 1 }}"}]}}]
  a wait's result: [{wait_for_trigger: [{trigger: event, event_type: tap, id: tap}], timeout: 5}, {if: "{{ wait.trigger is not none and wait.trigger.id == 'tap' }}", then: [{delay: "{{ wait.remaining + wait.trigger.event.data.n }}"}]}]
  a wait in a loop: [{repeat: {sequence: [{wait_template: "{{ is_state('light.desk', 'on') }}", timeout: 5}], until: "{{ wait.completed }}"}}, {delay: "{{ wait.remaining }}"}]
  a wait in a branch: [{if: [*away], then: [{wait_template: "{{ false }}", timeout: 5}]}, {if: "{{ wait is defined and not wait.completed }}", then: [*hi]}]
  variables in a wait's trigger: [{variables: {tag: "{{ 'OPEN_' ~ context.id }}", lamp: light.desk}}, {wait_for_trigger: [{trigger: event, event_type: tap, event_data: {action: "{{ tag }}"}}, {trigger: template, value_template: "{{ is_state(lamp, 'on') and trigger.to_state.state == 'on' }}"}]}]
  a response: [{action: weather.get_forecasts, target: {entity_id: weather.home}, data: {type: daily}, response_variable: all}, {action: notify.phone, data: {message: "{{ all['weather.home'].forecast[0].temperature + 1 }}"}}]
  trigger variables: {trigger_variables: {lamp: light.desk, topic: "{{ this.entity_id }}"}, triggers: [{trigger: template, value_template: "{{ is_state(lamp, 'on') }}"}], actions: [{action: notify.phone, data: {message: "{{ lamp }} {{ topic }}"}}]}
  for from the trigger: {variables: {}, triggers: [{trigger: state, entity_id: [light.hall, light.desk], to: "on", for: {minutes: "{{ 5 if trigger.entity_id == 'light.hall' else trigger.to_state.attributes.get('n', 1) }}"}}]}
  for from a helper: {triggers: [{trigger: numeric_state, entity_id: sensor.heat, above: input_number.level, for: "{{ states('input_number.level') | int * 60 }}"}, {trigger: template, value_template: "{{ is_state('light.hall', 'on') }}", for: "00:{{ states('input_number.level') | int }}:00"}]}
  for in a condition: {variables: {n: 5}, conditions: [{condition: state, entity_id: light.hall, state: "on", for: {minutes: "{{ n }}"}}]}
  a trigger's own variables: {triggers: [{trigger: time, at: "07:00", variables: {n: 1}}, {trigger: sun, event: sunset, variables: {n: "{{ trigger.offset.total_seconds() }}"}}], actions: [{delay: "{{ n + 1 }}"}]}
  a variable of one trigger: {triggers: [{trigger: time, at: "07:00", id: up, variables: {n: 1}}, {trigger: time, at: "22:00"}], actions: [{if: [{condition: trigger, id: up}], then: [{delay: "{{ n + 1 }}"}], else: [*hi]}]}
  a template trigger that gives a state: {triggers: [{trigger: template, value_template: "{{ states('input_boolean.guest') }}"}, {trigger: template, value_template: "{{ states.light | selectattr('state', 'eq', 'on') | list | count }}"}]}
  a time trigger's own keys: {triggers: [{trigger: time, at: [input_datetime.wake, {entity_id: sensor.alarm, offset: "-00:05:00"}]}], actions: [{action: notify.phone, data: {message: "{{ trigger.now.hour + 1 }} {{ trigger.now.strftime('%H') }} {{ trigger.entity_id }}"}}]}
  an event's own keys: {triggers: [{trigger: event, event_type: tap, event_data: {n: 1}}], actions: [{action: notify.phone, data: {message: "{{ trigger.event.data.n + trigger.event.data.args[0] }} {{ trigger.event.data.get('x', 0) + 1 }} {{ trigger.event.data.items() | list }} {{ trigger.event.time_fired.hour }} {{ trigger.event.context.user_id }} {{ trigger.event.event_type.upper() }}"}}]}
  a threshold's own keys: {triggers: [{trigger: numeric_state, entity_id: sensor.heat, above: 25, for: 60}], actions: [{action: notify.phone, data: {message: "{{ trigger.to_state.state | float - trigger.above }} {{ trigger.for.seconds // 60 }}"}}]}
  a purpose's own keys: {triggers: [{trigger: light.turned_on, target: {area_id: hall}}], conditions: [{condition: light.is_on, target: {label_id: cosy}}], actions: [{action: notify.phone, data: {message: "{{ trigger.to_state.name }} {{ area_name(trigger.entity_id) }}"}}]}
  a device's own keys: {triggers: [{trigger: device, domain: light, type: turned_on, device_id: DEVICE, entity_id: ENTRY}], actions: [{action: notify.phone, data: {message: "{{ trigger.to_state.name }}"}}]}
  a state only for its trigger:
    triggers: [{trigger: homeassistant, event: start}, {trigger: state, entity_id: light.hall, to: "on", id: lit}]
    variables: {name: "{{ trigger.to_state.name if trigger.to_state is defined else 'start' }}", id: "{{ trigger.entity_id }}"}
    actions: [{choose: [{conditions: "{{ trigger.id == 'lit' }}", sequence: [{action: notify.phone, data: {message: "{{ trigger.to_state.name }} {{ id }}"}}]}], default: [*hi]}]
  a key that only one trigger has is compared:
    triggers: [{trigger: time, at: "07:00"}, {trigger: state, entity_id: light.hall, to: "on"}]
    conditions: [{or: ["{{ trigger.entity_id == 'light.hall' }}", "{{ not trigger.to_state or trigger.to_state.state == 'on' }}"]}]
  an or that stops at its first: {triggers: [{trigger: time, at: "07:00", id: clock}, {trigger: state, entity_id: light.hall}], conditions: [{or: [{condition: trigger, id: clock}, "{{ trigger.to_state.state == 'on' }}"]}]}
  an or that gets over an error: {triggers: [{trigger: time, at: "07:00", id: clock}, {trigger: state, entity_id: light.hall}], conditions: [{or: ["{{ trigger.platform == 'state' and trigger.to_state.state == 'on' }}", {condition: trigger, id: clock}]}]}
  a test for a run by hand: [{action: notify.phone, data: {message: "{{ 'By hand' if trigger.platform is none else trigger.to_state.name }} {{ 'By hand' if trigger is not defined }}"}}]
  a state in a numeric template: {conditions: [{condition: numeric_state, entity_id: sun.sun, value_template: "{{ state.attributes.elevation + 1 }}", above: 4}]}
  a disabled step: [{delay: "{{ nothing + 1 }}", enabled: false}, {enabled: false, sequence: [{action: light.gone}]}, *hi]
