# Small homes whose whole reports are pinned. `entities` gives each entity's attributes, and its `area`.

levels:
  entities:
    media_player.tv: {friendly_name: Television}
    light.lounge: {friendly_name: Living room lamp}
    sensor.lux: {friendly_name: Daylight, unit_of_measurement: lx}
  automation:
    - id: film
      alias: Film light
      triggers: {trigger: state, entity_id: media_player.tv, to: playing}
      conditions: {condition: time, after: "18:00", before: "23:30", weekday: [fri, sat]}
      actions: {action: light.turn_on, target: {entity_id: light.lounge}, data: {brightness_pct: 30}}
    - id: bright
      alias: Bright light
      triggers: {trigger: state, entity_id: media_player.tv, from: paused, to: playing}
      conditions: {condition: numeric_state, entity_id: sensor.lux, below: 40}
      actions: {action: light.turn_on, target: {entity_id: light.lounge}, data: {brightness_pct: 80}}

device classes:
  entities:
    binary_sensor.leak: {friendly_name: Cellar floor, device_class: moisture}
    person.kim: {friendly_name: Kim}
    alarm_control_panel.house: {friendly_name: House alarm}
    valve.mains: {friendly_name: Water mains}
  automation:
    - id: shut
      alias: Shut the water
      triggers: {trigger: state, entity_id: binary_sensor.leak, to: "on"}
      conditions:
        - {condition: state, entity_id: person.kim, state: not_home}
        - {condition: state, entity_id: alarm_control_panel.house, state: [armed_away, armed_vacation]}
      actions: {action: valve.close_valve, target: {entity_id: valve.mains}}
    - id: flush
      alias: Flush the pipes
      triggers: {trigger: state, entity_id: binary_sensor.leak}
      conditions: {condition: sun, before: sunrise}
      actions: {action: valve.open_valve, target: {entity_id: valve.mains}}

area, scene and script:
  entities:
    binary_sensor.door: {friendly_name: Front door, device_class: door}
    light.ceiling: {friendly_name: Ceiling, area: Hall}
    light.mirror: {friendly_name: Mirror, area: Hall}
  scene:
    - {id: welcome, name: Welcome, entities: {light.ceiling: "on", light.mirror: "on"}}
  script:
    dark: {alias: All dark, sequence: {action: light.turn_off, target: {area_id: hall}}}
  automation:
    - id: greet
      alias: Greet
      triggers: {trigger: state, entity_id: binary_sensor.door, to: "on"}
      actions: {scene: scene.welcome}
    - id: save
      alias: Save power
      triggers: {trigger: state, entity_id: binary_sensor.door, to: "on"}
      actions: {action: script.dark}

separate clashes:
  entities:
    cover.blind: {friendly_name: Blind}
    cover.other_blind: {friendly_name: Blind}
    sensor.wind: {friendly_name: Wind, unit_of_measurement: km/h}
  automation:
    - id: up
      alias: Blind up
      triggers:
        - {trigger: sun, event: sunrise, offset: "-00:20:00"}
        - {trigger: numeric_state, entity_id: sensor.wind, above: 50, for: {minutes: 2}}
      actions: {action: cover.open_cover_tilt, target: {entity_id: cover.blind}}
    - id: shade
      alias: Shade
      triggers: {trigger: sun, event: sunrise, offset: "-00:20:00"}
      actions: {action: cover.set_cover_tilt_position, target: {entity_id: cover.blind}, data: {tilt_position: 40}}
    - id: storm
      alias: Storm
      triggers: {trigger: numeric_state, entity_id: sensor.wind, above: 60, for: {minutes: 2}}
      actions: {action: cover.close_cover_tilt, target: {entity_id: cover.blind}}

branches and templates:
  entities:
    climate.study: {friendly_name: Study heating}
    input_number.comfort: {friendly_name: Comfort temperature}
    binary_sensor.window: {friendly_name: Study window, device_class: window}
    person.kim: {friendly_name: Kim}
    zone.work: {friendly_name: Office}
  automation:
    - id: schedule
      alias: Heating schedule
      triggers: {trigger: time, at: "06:30", weekday: [mon, tue]}
      actions:
        - choose:
            - conditions: {condition: state, entity_id: binary_sensor.window, state: "on", for: {minutes: 5}}
              sequence: {action: climate.turn_off, target: {entity_id: climate.study}}
            - conditions: "{{ states.light | selectattr('state', 'eq', 'on') | list | count > 2 }}"
              sequence:
                action: climate.set_temperature
                target: {entity_id: climate.study}
                data: {temperature: "{{ states('input_number.comfort') }}"}
    - id: frugal
      alias: Frugal
      triggers: {trigger: time_pattern, minutes: /30}
      conditions:
        - or:
            - {condition: zone, entity_id: person.kim, zone: zone.work}
            - {alias: Nobody is in, condition: numeric_state, entity_id: zone.home, below: 1}
      actions: {action: climate.set_temperature, target: {entity_id: climate.study}, data: {temperature: 16}}

mirror:
  entities:
    switch.up: {friendly_name: Upstairs switch}
    switch.down: {friendly_name: Downstairs switch}
  automation:
    - id: up
      alias: Upstairs follows
      triggers: {trigger: state, entity_id: switch.down, to: ["on", "off"]}
      actions: {action: "switch.turn_{{ trigger.to_state.state }}", target: {entity_id: switch.up}}
    - id: down
      alias: Downstairs follows
      triggers: {trigger: state, entity_id: switch.up, to: ["on", "off"]}
      actions: {action: "switch.turn_{{ trigger.to_state.state }}", target: {entity_id: switch.down}}

starting itself:
  entities:
    light.study: {friendly_name: Desk lamp}
  automation:
    - id: brighter
      alias: A little brighter
      triggers: {trigger: state, entity_id: light.study}
      actions: {action: light.turn_on, target: {entity_id: light.study}, data: {brightness_step: 20}}
    - id: retry
      alias: Retry
      mode: restart
      triggers: {trigger: homeassistant, event: start}
      actions: [{delay: 5}, {action: automation.trigger, target: {entity_id: automation.retry}}]
    - id: echo
      alias: Echo
      mode: queued
      triggers: {trigger: event, event_type: chime, event_data: {room: hall}}
      actions: {event: chime, event_data: {room: hall}}

undone at once:
  entities:
    media_player.projector: {friendly_name: Projector}
    light.lounge: {friendly_name: Lounge}
  input_boolean: {cosy: {name: Cosy mode}}
  automation:
    - id: film
      alias: Film time
      triggers: {trigger: media_player.started_playing, target: {entity_id: media_player.projector}}
      actions:
        - {action: light.turn_off, target: {entity_id: light.lounge}}
        - {action: input_boolean.turn_on, target: {entity_id: input_boolean.cosy}}
    - id: cosy
      alias: Cosy light
      triggers: {trigger: switch.turned_on, target: {entity_id: input_boolean.cosy}}
      conditions: {condition: sun, after: sunset, after_offset: "-00:30:00"}
      actions: {action: light.turn_on, target: {entity_id: light.lounge}}

races:
  entities:
    fan.attic: {friendly_name: Attic fan}
  input_boolean: {party: {name: Party mode}}
  automation:
    - {id: a, alias: Fan one, triggers: {trigger: tag, tag_id: attic}, actions: {action: fan.toggle, target: {entity_id: fan.attic}}}
    - {id: b, alias: Fan two, triggers: {trigger: tag, tag_id: attic}, actions: {action: fan.toggle, target: {entity_id: fan.attic}}}
    - id: c
      alias: Party on
      triggers: {trigger: event, event_type: party_button}
      conditions: {condition: state, entity_id: input_boolean.party, state: "off"}
      actions: {action: input_boolean.turn_on, target: {entity_id: input_boolean.party}}
    - id: d
      alias: Party over
      triggers: {trigger: event, event_type: party_button}
      conditions: {not: {condition: state, entity_id: input_boolean.party, state: "off"}}
      actions: {action: notify.phone, data: {message: Over}}

late step:
  entities:
    person.kim: {friendly_name: Kim}
    zone.home: {friendly_name: Our house}
    lock.side: {friendly_name: Side door}
  automation:
    - id: unlock
      alias: Unlock once home
      triggers: {trigger: zone, entity_id: person.kim, zone: zone.home, event: enter}
      actions: [{delay: {minutes: 2}}, {action: lock.unlock, target: {entity_id: lock.side}}]
    - id: lock
      alias: Lock on leaving
      triggers: {trigger: state, entity_id: person.kim, from: home}
      actions: {action: lock.lock, target: {entity_id: lock.side}}

trigger ids:
  entities:
    binary_sensor.pantry: {friendly_name: Pantry motion, device_class: motion}
  automation:
    - id: typo
      alias: Typo
      triggers: &both
        - {trigger: state, entity_id: binary_sensor.pantry, to: "on", id: entered}
        - {trigger: state, entity_id: binary_sensor.pantry, to: "off", id: left}
      actions: {if: {condition: trigger, id: enterd}, then: &tell {action: notify.phone, data: {message: Hi}}, else: *tell}
    - id: in_a_template
      alias: Typo in a template
      triggers: *both
      actions: {action: notify.phone, data: {message: "{{ 'Bye' if trigger.id == 'lefd' else 'Hi' }}"}}
    - id: awaited
      alias: Awaited
      triggers: *both
      actions:
        - wait_for_trigger: {trigger: event, event_type: done, id: done}
        - {if: {condition: trigger, id: done}, then: *tell, else: *tell}
    - {id: idle, alias: Idle, triggers: *both, actions: {if: {condition: trigger, id: entered}, then: *tell}}
    - id: numbered
      alias: Numbered
      triggers: [{trigger: time, at: "08:00", id: "1"}, {trigger: time, at: "18:00"}]
      actions: {if: {condition: trigger, id: "1"}, then: *tell, else: *tell}

dead ends:
  entities:
    binary_sensor.hatch: {friendly_name: Loft hatch, device_class: opening}
    sensor.tank: {friendly_name: Tank level, unit_of_measurement: "%"}
    valve.inlet: {friendly_name: Inlet}
  automation:
    - {id: hatch, alias: Hatch alarm, triggers: {trigger: state, entity_id: binary_sensor.hatch, to: Open}, actions: *tell}
    - id: lingering
      alias: Lingering
      triggers: {trigger: state, entity_id: binary_sensor.hatch, to: "on"}
      conditions: {condition: state, entity_id: binary_sensor.hatch, state: "on", for: {minutes: 3}}
      actions: *tell
    - id: shadow
      alias: Shadowed
      triggers: {trigger: state, entity_id: sensor.tank}
      actions:
        choose:
          - {conditions: {condition: numeric_state, entity_id: sensor.tank, above: 10}, sequence: *tell}
          - {conditions: {condition: numeric_state, entity_id: sensor.tank, above: 80}, sequence: *tell}
    - id: fill
      alias: Fill the tank
      triggers: {trigger: time, at: "05:00"}
      actions:
        repeat:
          while: {condition: numeric_state, entity_id: sensor.tank, below: 90}
          sequence: {action: valve.open_valve, target: {entity_id: valve.inlet}}

not checked:
  automation:
    - {id: bad, alias: Rejected, mode: sometimes, triggers: [], actions: []}
    - id: vague
      alias: Vague
      triggers: {trigger: template, value_template: "{{ is_state('switch.a', 'on') }}"}
      actions: {action: light.turn_on, target: {entity_id: "{{ states('input_text.which') }}"}}
