# What steps name and ask for.
error unknown_entity:
  a target: [{action: light.turn_on, target: {entity_id: light.hal}}]
  in old data: [{service: light.turn_on, data: {entity_id: "light.hall, light.attic"}}]
  a condition: {conditions: [{condition: state, entity_id: light.cellar, state: "on"}]}
  a trigger: {triggers: [{trigger: state, entity_id: light.porch}]}
  a time: {triggers: [{trigger: time, at: input_datetime.sleep}]}
  a threshold: {triggers: [{trigger: numeric_state, entity_id: sensor.heat, above: input_number.limit}]}
  a timer's event: {triggers: [{trigger: event, event_type: timer.finished, event_data: {entity_id: timer.tea}}]}
  a purpose: {triggers: [{trigger: light.turned_on, target: {entity_id: light.shed}}]}
  a template silently: [{action: notify.phone, data: {message: "{{ states('sensor.cold') }}"}}]
  a state object: [{action: notify.phone, data: {message: "{{ states.sensor.wet.state }}"}}]
  an item of a loop: [{repeat: {for_each: [hall, loft], sequence: [{action: light.turn_on, target: {entity_id: "light.{{ repeat.item }}"}}]}}]
  a snapshot: [{action: scene.create, data: {scene_id: old, snapshot_entities: [light.garage]}}]
  a player to join silently: [{action: media_player.join, target: {entity_id: media_player.radio}, data: {group_members: [media_player.bath]}}]
  a trigger's entity that a template makes sure of: {triggers: [{trigger: state, entity_id: light.barn}], conditions: "{{ has_value('light.barn') }}"}
note unknown_entity:
  a test for no value: [{action: notify.phone, data: {message: "{{ states('sensor.maybe') if states('sensor.maybe') != 'unknown' }}"}}]
error unknown_target:
  an area by its name: [{action: light.turn_on, target: {area_id: Hall}}]
  a label: [{action: light.turn_on, target: {label_id: bright}}]
  a floor: [{action: light.turn_on, target: {floor_id: attic}}]
  a device: [{action: light.turn_on, target: {device_id: 0123456789abcdef0123456789abcdef}}]
  an area that is listed silently: [{action: light.turn_on, target: {entity_id: "{{ area_entities('hal') }}"}}]
  an entity for an area silently: [{action: light.turn_on, target: {entity_id: "{{ area_entities('light.hall') }}"}}]
  a floor that is listed silently: [{action: notify.phone, data: {message: "{{ 'cellar' | floor_entities }}"}}]
  a device that is listed silently: [{action: notify.phone, data: {message: "{{ device_entities('lamp') }}"}}]
  a target whose word a template looks for: [{condition: "{{ 'loft' in 'hayloft' }}"}, {action: light.turn_on, target: {area_id: loft}}]
note unknown_target:
  a label for exceptions: [{action: notify.phone, data: {message: "{{ 'light.hall' in label_entities('spared') }}"}}]
error unknown_action:
  misspelt: [{action: light.turn_onn, target: {entity_id: light.hall}}]
  in spite of continue_on_error: [{action: notify.old_phone, data: {message: Hi}, continue_on_error: true}]
  from a template: [{action: "cover.turn_{{ trigger.to_state.state }}", target: {entity_id: cover.blind}}]
  a script: [{action: script.gone}]
error invalid_action:
  another domain: [{action: light.turn_on, target: {entity_id: switch.pump}}]
  another domain from a template: [{action: switch.turn_on, target: {entity_id: "{{ trigger.entity_id }}"}}]
  an unknown field: [{action: light.turn_on, target: {entity_id: light.hall}, data: {brightnes: 5}}]
  a missing field: [{action: input_number.set_value, target: {entity_id: input_number.level}}]
  no target: [{action: switch.turn_on}]
  a value that is refused: [{action: light.turn_on, target: {entity_id: light.hall}, data: {brightness_pct: 150}}]
  a volume in percent: [{action: media_player.volume_set, target: {entity_id: media_player.radio}, data: {volume_level: 30}}]
  fields that exclude each other: [{action: light.turn_on, target: {entity_id: light.hall}, data: {brightness: 5, brightness_pct: "{{ states('sensor.battery') }}"}}]
  a number with a unit: [{action: climate.set_temperature, target: {entity_id: climate.room}, data: {temperature: "{{ states('sensor.heat') }} C"}}]
  a removed option: [{action: input_select.select_option, target: {entity_id: input_select.mode}, data: {option: Holiday}}]
  out of range: [{action: input_number.set_value, target: {entity_id: input_number.level}, data: {value: 101}}]
  a feature that it lacks: [{action: cover.set_cover_position, target: {entity_id: cover.blind}, data: {position: 5}}]
  a written list as a text: [{action: persistent_notification.create, data: {message: [hall, attic]}}]
  a colour that lacks a part: {variables: {red: 255}, actions: [{action: light.turn_on, target: {entity_id: light.hall}, data: {rgb_color: "{{ red }}, 0"}}]}
  a response that nothing gives: [{action: light.turn_on, target: {entity_id: light.hall}, response_variable: r}]
  a response that nothing takes: [{action: weather.get_forecasts, target: {entity_id: weather.home}}]
warning invalid_action:
  a device's option: [{action: select.select_option, target: {entity_id: select.program}, data: {option: hot}}]
  a device's mode: [{action: climate.set_hvac_mode, target: {entity_id: climate.room}, data: {hvac_mode: cool}}]
  an area without such an entity: [{action: switch.turn_on, target: {area_id: hall}}]
  a removed option in a scene: {home: {scene: [{name: trip, entities: {input_select.mode: Holiday}}]}, actions: [{scene: scene.trip}]}
  one branch out of range: [{action: input_number.set_value, target: {entity_id: input_number.level}, data: {value: "{{ 200 if is_state('light.desk', 'on') else 5 }}"}}]
note invalid_action:
  a refused value that is expected: [{action: light.turn_on, target: {entity_id: light.hall}, data: {brightness_pct: 150}, continue_on_error: true}]
fine:
  JSON as a text: [{action: persistent_notification.create, data: {message: "{{ {'mode': 'away', 'level': 3} | to_json }}"}}]
  JSON round a variable: {variables: {level: 3}, actions: [{action: persistent_notification.create, data: {message: '{"level": {{ level }} }'}}]}
  a printed list as a text: {variables: {rooms: [hall, attic]}, actions: [{action: persistent_notification.create, data: {message: "{{ rooms }}"}}]}
  a colour without brackets: {variables: {red: 255}, actions: [{action: light.turn_on, target: {entity_id: light.hall}, data: {rgb_color: "{{ red }}, 0, 0"}}]}
  quoted ids without brackets: [{action: light.turn_off, target: {entity_id: "{% if true %}'light.hall', 'light.desk'{% endif %}"}}]
  a target of none: [{action: light.turn_on, target: {entity_id: "{{ 'light.hall' if is_state('light.desk', 'on') else none }}"}}]
  an option in a scene: {home: {scene: [{name: out, entities: {input_select.mode: Away}}]}, actions: [{scene: scene.out}]}
  an option that is expected to fail noisily: [{action: input_select.select_option, target: {entity_id: input_select.mode}, data: {option: Holiday}, continue_on_error: true}]
  an option that is a number: [{action: input_select.select_option, target: {entity_id: input_select.minutes}, data: {option: "{{ 2 + 3 }}"}}]
  an option from another: [{action: input_select.select_option, target: {entity_id: input_select.minutes}, data: {option: "{{ states('input_select.minutes') }}"}}]
  an option that is tested first: [{if: "{{ 'hot' in state_attr('select.program', 'options') }}", then: [{action: select.select_option, target: {entity_id: select.program}, data: {option: hot}}]}]
  a mode that is tested first: [{if: "{{ 'cool' in state_attr('climate.room', 'hvac_modes') }}", then: [{action: climate.set_hvac_mode, target: {entity_id: climate.room}, data: {hvac_mode: cool}}]}]
  a feature that is tested first: [{if: "{{ state_attr('cover.blind', 'supported_features') | int(0) | bitwise_and(4) > 0 }}", then: [{action: cover.set_cover_position, target: {entity_id: cover.blind}, data: {position: 5}}]}]
  a mode put back: [{variables: {old: "{{ states('climate.room') }}"}}, {action: climate.set_hvac_mode, target: {entity_id: climate.room}, data: {hvac_mode: "{{ old }}"}}]
  a state put back: [{variables: {old: "{{ states('switch.pump') }}"}}, {delay: 1}, {action: "switch.turn_{{ old }}", target: {entity_id: switch.pump}}]
  a mode in lower case: [{action: select.select_option, target: {entity_id: select.program}, data: {option: "{{ states('select.program') | lower }}"}}]
  an action from a state: [{action: "light.turn_{{ states('input_boolean.guest') }}", target: {entity_id: light.desk}}]
  an action by domain: [{repeat: {for_each: [light.desk, switch.pump], sequence: [{action: "{{ repeat.item.split('.')[0] }}.turn_on", target: {entity_id: "{{ repeat.item }}"}}]}}]
  an action on several lines: [{action: "{% if is_state('light.hall', 'on') %}\n  light.turn_off\n{% else %}\n  switch.turn_on\n{% endif %}", target: {entity_id: "{{ 'light.hall' if is_state('light.hall', 'on') else 'switch.pump' }}"}}]
  an action and its data by state: [{action: "light.turn_{{ 'on' if is_state('light.desk', 'off') else 'off' }}", target: {entity_id: light.desk}, data: "{{ {'brightness': 5} if is_state('light.desk', 'off') else {} }}"}]
  an action from a helper noisily: [{action: "notify.{{ states('input_text.note') }}", data: {message: Hi}}]
  the old keys: [{service_template: "light.turn_{{ 'on' }}", entity_id: "Light.Hall, light.desk", data_template: {brightness: "{{ 5 }}"}}]
  all and none: [{action: light.turn_off, target: {entity_id: all}}, {action: light.turn_off, target: {entity_id: "{{ 'light.desk' if is_state('light.desk', 'on') else 'none' }}"}}, {action: light.turn_off, target: {entity_id: "{{ [] }}", area_id: none}}]
  the lights of an area: [{action: light.turn_off, target: {entity_id: "{{ area_entities('Hall') | select('match', 'light') | select('is_state', 'on') | list }}"}}]
  an area by any name: [{action: notify.phone, data: {message: "{{ area_entities('H all') | first ~ area_entities('entrance') | first }}"}}]
  a floor by any name: [{action: notify.phone, data: {message: "{{ floor_entities('Downstairs') | first }}"}}]
  a label by its name: [{action: notify.phone, data: {message: "{{ label_entities('COSY') | first }}"}}]
  an area that is made sure of: [{action: notify.phone, data: {message: "{{ area_entities('shed') if area_id('shed') else area_entities('barn') if 'barn' in areas() else 1 }}"}}]
  an area that is built: [{action: notify.phone, data: {message: "{{ area_entities(trigger.to_state.name) ~ area_entities('') }}"}}]
  a player to join: [{action: media_player.join, target: {entity_id: media_player.radio}, data: {group_members: [media_player.radio]}}]
  ids joined with commas: [{action: light.turn_off, target: {entity_id: "{{ ['light.hall', 'light.desk'] | select('is_state', 'on') | join(', ') }}"}}]
  a mixed list from a template noisily: [{action: light.turn_off, target: {entity_id: "{{ ['light.hall', 'switch.pump'] }}"}}]
  a whole target from a template: [{action: light.turn_off, target: "{{ {'area_id': area_id('light.hall'), 'device_id': [device_id('light.hall')]} }}"}]
  every kind of target: [{action: light.turn_on, target: {area_id: hall, label_id: [cosy], device_id: DEVICE, entity_id: ENTRY}}]
  a device's steps: [{condition: device, domain: light, type: is_on, device_id: DEVICE, entity_id: ENTRY}, {domain: light, type: turn_on, brightness_pct: 5, device_id: DEVICE, entity_id: ENTRY}]
  generic actions: [{action: homeassistant.turn_on, target: {entity_id: [light.hall, switch.pump, input_boolean.guest]}}]
  an old group as a target noisily: {home: {group: {mixed: {entities: [light.hall, switch.pump]}}}, actions: [{action: light.turn_on, target: {entity_id: group.mixed}}]}
  numbers as text: [{action: light.turn_on, target: {entity_id: light.hall}, data: {brightness_pct: "50", transition: "{{ states('input_number.level') }}", rgb_color: "[{{ 255 }}, 0, {{ states('sensor.battery') }}]"}}]
  a colour from parts: [{action: light.turn_on, target: {entity_id: light.hall}, data: {rgb_color: ["{{ states('sensor.battery') | int }}", 0, 0]}}]
  a colour as a tuple: [{action: light.turn_on, target: {entity_id: light.hall}, data: {hs_color: "{{ (30, 50) }}", brightness: 300}}]
  a colour by name: [{action: light.turn_on, target: {entity_id: light.hall}, data: {color_name: "dark{{ 'red' if now().second else 'blue' }}"}}]
  a level by the hour: [{action: light.turn_on, target: {entity_id: light.hall}, data: {brightness_pct: "{% set h = now().hour %}{% if h < 6 %}5{% elif h < 22 %}100{% elif h <= 23 %}20{% endif %}"}}]
  a level by the mode: [{action: light.turn_on, target: {entity_id: light.hall}, data: {brightness_pct: "{% if is_state('input_select.mode', 'Home') %}5{% elif states('input_select.mode') in ['Away', 'Night'] %}9{% endif %}"}}]
  a level for the modes that get here: [{condition: state, entity_id: input_select.mode, state: [Home, Night]}, {action: light.turn_on, target: {entity_id: light.hall}, data: {brightness_pct: "{{ {'Home': 5, 'Night': 9}[states('input_select.mode')] }}"}}]
  a level by a number's sign: [{action: light.turn_on, target: {entity_id: light.hall}, data: {brightness_pct: "{% set t = states('sensor.heat') | float(0) %}{% if t < 0 %}5{% elif t == 0 %}6{% elif t > 0 %}9{% endif %}"}}]
  a fallback for a sensor that is down: [{action: climate.set_temperature, target: {entity_id: climate.room}, data: {temperature: "{{ states('sensor.heat') | float(0) }}"}}]
  a fallback for a missing attribute: [{action: climate.set_temperature, target: {entity_id: climate.room}, data: {temperature: "{{ state_attr('climate.room', 'temperature') | float(0) + 1 }}"}}]
  a volume with a fallback: [{action: media_player.volume_set, target: {entity_id: media_player.radio}, data: {volume_level: "{{ state_attr('media_player.radio', 'volume_level') | float(0) + 0.1 }}"}}]
  media: [{action: media_player.play_media, target: {entity_id: media_player.radio}, data: {media: {media_content_id: "media-source://tts/x?message={{ states('sensor.heat') }}", media_content_type: music}, announce: true}}, {action: media_player.play_media, target: {entity_id: media_player.radio}, data: {media_content_id: "song.mp3", media_content_type: music}}]
  media from a template: [{variables: {song: "{{ {'media_content_id': states('input_text.note'), 'media_content_type': 'music'} }}"}}, {action: media_player.play_media, target: {entity_id: media_player.radio}, data: {media: "{{ song }}"}}]
  a message with extras: [{action: notify.phone, data: {message: clear_notification, target: light.gone, data: {entity_id: camera.gone, actions: [{action: URI, uri: "entityId:light.gone"}]}}}]
  a notification: [{action: persistent_notification.create, data: {message: "{{ states('sensor.heat') }}", title: "{{ 5 }}", notification_id: "door_{{ context.id }}"}}]
  a timer: [{action: timer.start, target: {entity_id: timer.egg}, data: {duration: "{{ timedelta(minutes=states('input_number.level') | int) }}"}}, {action: timer.start, target: {entity_id: timer.egg}, data: {duration: {minutes: "{{ 5 }}"}}}, {action: timer.cancel, target: {entity_id: timer.egg}}]
  a time of day: [{action: input_datetime.set_datetime, target: {entity_id: input_datetime.wake}, data: {time: "{{ now().hour }}:30:00"}}, {action: input_datetime.set_datetime, target: {entity_id: input_datetime.wake}, data: {datetime: "{{ now().date() }}T07:00:00"}}, {action: input_datetime.set_datetime, target: {entity_id: input_datetime.wake}, data: {timestamp: "{{ now().timestamp() }}"}}, {action: input_datetime.set_datetime, target: {entity_id: input_datetime.wake}, data: {datetime: "{{ today_at('07:00') }}"}}]
  a text from a number: [{action: input_text.set_value, target: {entity_id: input_text.note}, data: {value: "{{ 5 }}"}}, {action: input_text.set_value, target: {entity_id: input_text.note}, data: {value: ""}}]
  a scene that a step makes: [{action: scene.create, data: {scene_id: before, snapshot_entities: [light.hall]}}, {delay: 1}, {scene: scene.before}, {action: scene.delete, target: {entity_id: scene.before}}]
  a scene named by a template: [{action: scene.create, data: {scene_id: "{{ this.entity_id.split('.')[1] }}_x", snapshot_entities: "{{ area_entities('hall') }}"}}, {delay: 1}, {action: scene.turn_on, target: {entity_id: "scene.{{ this.entity_id.split('.')[1] }}_x"}}]
  a group that a step makes: [{action: group.set, data: {object_id: lit, entities: [light.hall]}}, {delay: 1}, {action: light.turn_off, target: {entity_id: group.lit}}]
  an entity that is made sure of: [{if: "{{ states.light.spare is not none }}", then: [{action: light.turn_on, target: {entity_id: light.spare}}]}, &hi {action: notify.phone, data: {message: Hi}}]
  an id that may not exist: [{variables: {cell: "{{ trigger.entity_id | replace('binary_', '') }}_battery"}}, {action: notify.phone, data: {message: "{{ states(cell) if states[cell] is not none else 'mains' }}"}}]
  ids that are narrowed to real ones: [{action: light.turn_on, target: {entity_id: "{{ ['light.hall', 'light.tree'] | select('has_value') | list }}"}}]
  an event that only looks like an id: {triggers: [{trigger: event, event_type: ios.action_fired, event_data: {entity_id: light.elsewhere}}], actions: [{event: my.event, event_data: {entity_id: light.elsewhere}}]}
