# Scripts, blueprints and automations that others run.
error invalid_action:
  a field that is not given:
    home: {script: {dim: {fields: {level: {required: true}}, sequence: [{delay: "{{ level - 1 }}"}]}}}
    actions: [{action: script.dim}]
  a default is not filled in:
    home: {script: {fade: {fields: {level: {default: 1}}, sequence: [{delay: "{{ level - 1 }}"}]}}}
    actions: [{action: script.turn_on, target: {entity_id: script.fade}}]
  fields beside the variables:
    home: {script: {beep: {sequence: [&hi {action: notify.phone, data: {message: Hi}}]}}}
    actions: [{action: script.turn_on, target: {entity_id: script.beep}, data: {times: 2}}]
  an input that is refused:
    files:
      automation/dim.yaml: |
        blueprint: {name: Dim, domain: automation, source_url: "https://example.com/a", input: {level: }}
        triggers: [{trigger: state, entity_id: binary_sensor.door, to: "on"}]
        actions: [{action: light.turn_on, target: {entity_id: light.hall}, data: {brightness_pct: !input level}}]
    use_blueprint: {path: dim.yaml, input: {level: 150}}
error undefined_variable:
  a script does not see its caller's trigger:
    home: {script: {tell: {sequence: [{action: notify.phone, data: {message: "{{ trigger.to_state.name }}"}}]}}}
    actions: [{action: script.tell}]
  in a blueprint of one's own:
    files:
      automation/own.yaml: |
        blueprint: {name: Own, domain: automation, input: {gap: }}
        triggers: [{trigger: state, entity_id: binary_sensor.door, to: "on"}]
        actions: [{delay: "{{ gap * 60 }}"}, {delay: !input gap}]
    use_blueprint: {path: own.yaml, input: {gap: 5}}
warning undefined_variable:
  a response that is not defined:
    home: {script: {ask: {sequence: [{stop: Done, response_variable: answer}]}}}
    actions: [{action: script.ask, response_variable: r}]
note undefined_variable:
  in somebody else's blueprint:
    files:
      automation/theirs.yaml: |
        blueprint: {name: Theirs, domain: automation, source_url: "https://example.com/b", input: {gap: }}
        triggers: [{trigger: state, entity_id: binary_sensor.door, to: "on"}]
        actions: [{delay: "{{ gap * 60 }}"}, {delay: !input gap}]
    use_blueprint: {path: theirs.yaml, input: {gap: 5}}
  a name that only another caller gives:
    home: {script: {sign: {sequence: [{action: notify.phone, data: {message: "Hi {{ who }}"}}]}}}
    actions: [{action: script.sign}, {action: script.sign, data: {who: Ann}}]
note invalid_action:
  an optional field that is only printed:
    home: {script: {wave: {fields: {who: {}}, sequence: [{action: notify.phone, data: {message: "Hi {{ who }}"}}]}}}
    actions: [{action: script.wave}]
error unknown_entity:
  an input names it:
    files:
      automation/lamp.yaml: |
        blueprint:
          name: Lamp
          domain: automation
          source_url: https://example.com/c
          input: {lamp: , extra: {default: light.none}, lux: {default: []}, phone: {default: ""}, more: {default: []}}
        variables: {lux: !input lux, phone: !input phone, extra: !input extra}
        triggers: [{trigger: state, entity_id: binary_sensor.door, to: "on"}, {trigger: state, entity_id: !input lux}]
        conditions: "{{ lux == [] or states(lux) | float(0) < 90 }}"
        actions:
          - {action: light.turn_on, target: {entity_id: !input lamp}}
          - {if: "{{ is_state(extra, 'off') }}", then: [{action: light.turn_on, target: {entity_id: !input extra}}]}
          - {if: "{{ phone != '' }}", then: [{action: "notify.{{ phone }}", data: {message: Hi}}]}
          - {choose: [], default: !input more}
    use_blueprint: {path: lamp.yaml, input: {lamp: light.gone}}
error unknown_action:
  an input makes its name: {use_blueprint: {path: lamp.yaml, input: {lamp: light.hall, phone: tablet}}}
error broken_template:
  in the steps given for an input: {use_blueprint: {path: lamp.yaml, input: {lamp: light.hall, more: [{delay: "{{ states('sensor.heat') - 1 }}"}]}}}
warning broken_template:
  one id for a list input:
    files:
      automation/all.yaml: |
        blueprint: {name: All, domain: automation, source_url: "https://example.com/d", input: {lamps: }}
        variables: {lamps: !input lamps}
        triggers: [{trigger: state, entity_id: binary_sensor.door, to: "on"}]
        conditions: "{{ lamps | select('is_state', 'on') | list | count > 0 }}"
        actions: [{action: notify.phone, data: {message: Hi}}]
    use_blueprint: {path: all.yaml, input: {lamps: light.hall}}
warning unused_input:
  a field that is never read:
    home: {script: {nod: {fields: {who: {}}, sequence: [*hi]}}}
    actions: [{action: script.nod, data: {who: Ann}}]
  a near miss of an optional name:
    home: {script: {head: {sequence: [{action: notify.phone, data: {message: "{{ title | default('Hi') }}"}}]}}}
    actions: [{action: script.head, data: {titel: Ann}}]
  a near miss of an input: {use_blueprint: {path: lamp.yaml, input: {lamp: light.hall, phones: phone}}}
  an input that only fills a variable:
    files:
      automation/idle.yaml: |
        blueprint: {name: Idle, domain: automation, input: {gap: {default: 1}}}
        variables: {gap: !input gap}
        triggers: [{trigger: state, entity_id: binary_sensor.door, to: "on"}]
        actions: [{delay: 5}]
    use_blueprint: {path: idle.yaml, input: {gap: 5}}
error group_cycle:
  groups that contain each other:
    home: {group: {up: {entities: [light.hall, group.down]}, down: {entities: [light.desk, group.up]}}}
    actions: [{action: light.turn_on, target: {entity_id: group.up}}]
warning group_cycle:
  a group that lists itself:
    home: {group: {own: {entities: [light.hall, group.own]}}}
    actions: [{action: light.turn_on, target: {entity_id: group.own}}]
fine:
  a group that is reached twice:
    home: {group: {a: {entities: [light.hall]}, b: {entities: [group.a]}, c: {entities: [group.a, group.b]}}}
    actions: [{action: light.turn_on, target: {entity_id: group.c}}]
  inputs left at their defaults: {use_blueprint: {path: lamp.yaml, input: {lamp: light.hall}}}
  inputs that are all given: {use_blueprint: {path: lamp.yaml, input: {lamp: light.hall, extra: light.desk, lux: sensor.battery, phone: phone}}}
  an input that the blueprint has dropped: {use_blueprint: {path: lamp.yaml, input: {lamp: light.hall, colour: red}}}
  an unread input that is not given: {use_blueprint: {path: idle.yaml}}
  a list for a list input: {use_blueprint: {path: all.yaml, input: {lamps: [light.hall]}}}
  one id or a list noisily:
    files:
      automation/either.yaml: |
        blueprint: {name: Either, domain: automation, input: {lamps: , where: , gap: , at: {default: "07:00:00"}}}
        variables:
          given: !input lamps
          where: !input where
          gap: !input gap
          at: !input at
          lamps: "{{ [given] if given is string else given }}"
          areas: "{{ ([where.area_id] if where.area_id is string else where.area_id) | default([]) }}"
          ids: "{{ where.entity_id if where.entity_id else [] }}"
        triggers: [{trigger: state, entity_id: binary_sensor.door, to: "on"}]
        conditions: "{{ lamps | select('has_value') | list != [] and now() + timedelta(**gap) > today_at(at) - timedelta(days=1) }}"
        actions:
          - {action: light.turn_on, target: {entity_id: "{{ areas | map('area_entities') | sum(start=ids) }}"}}
          - {delay: "{{ gap.hours * 3600 + gap.get('days', 0) }}"}
    use_blueprint: {path: either.yaml, input: {lamps: light.hall, where: {area_id: hall}, gap: {hours: 0, minutes: 1}}}
  fields with fallbacks:
    home: {script: {say: {fields: {text: {required: true}, title: {}, n: {}}, variables: {n: "{{ n | default(1) }}"}, sequence: [{action: notify.phone, data: {message: "{{ text }} {{ n + 1 }} {{ title if title is defined }}"}}]}}}
    actions: [{action: script.say, data: {text: Hi, spare: 1}}, {action: script.turn_on, target: {entity_id: script.say}, data: {variables: {text: Hi, n: 2}}}]
  an optional field that is tested:
    home: {script: {hum: {fields: {loud: {}}, sequence: [{if: "{{ loud is defined and loud }}", then: [*hi]}, {action: notify.phone, data: {message: "{{ loud | default(false) }}"}}]}}}
    actions: [{action: script.hum}]
  a script's own variable as a default:
    home: {script: {nap: {fields: {n: {default: 0}}, variables: {n: 0}, sequence: [{delay: "{{ n + 0 }}"}]}}}
    actions: [{action: script.nap}]
  fields from a template: [{action: script.say, data: "{{ dict(text=states('sensor.heat')) }}"}, {action: script.say, data: "{{ {'text': 'Hi'} | combine({'n': 1}) }}"}]
  a target for a script:
    home: {script: {flash: {sequence: [{action: light.turn_on, target: {entity_id: "{{ entity_id }}"}}, {delay: "{{ entity_id | count - 1 }}"}]}}}
    actions: [{action: script.flash, target: {entity_id: light.hall}}]
  a target as a field:
    home: {script: {glow: {fields: {where: {selector: {target: }}}, sequence: [{action: light.turn_on, target: "{{ where }}"}]}}}
    actions: [{action: script.glow, data: {where: {area_id: hall}}}]
  a script that nothing calls:
    home: {script: {spare: {sequence: [{delay: "{{ anything + 1 }}"}]}}}
  a branch for other callers:
    home: {script: {mood: {sequence: [{choose: [{conditions: "{{ kind == 'dim' }}", sequence: [{delay: "{{ level + 1 }}"}]}], default: [*hi]}]}}}
    actions: [{action: script.mood, data: {kind: plain}}]
  a response:
    home: {script: {sum: {sequence: [{variables: {out: {n: "{{ states('sensor.heat') }}"}}}, {stop: Done, response_variable: out}]}}}
    actions: [{action: script.sum, response_variable: r}, {delay: "{{ r.n - 21.5 }}"}]
  a response from an earlier stop:
    home: {script: {pick: {sequence: [{if: "{{ is_state('light.hall', 'on') }}", then: [{variables: {a: {n: 0}}}, {stop: Early, response_variable: a}]}, {variables: {b: {}}}, {stop: Done, response_variable: b}]}}}
    actions: [{action: script.pick, response_variable: r}, {delay: "{{ r.get('n', 0) + 0 }}"}]
  variables for an automation:
    home: {automation: [{id: other, alias: Other, triggers: [], actions: [{delay: "{{ n + 0 }}"}]}]}
    actions: [{action: automation.trigger, target: {entity_id: automation.other}, data: {variables: {n: 0}}}]
