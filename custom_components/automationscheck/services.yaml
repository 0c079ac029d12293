run:

explain:
  fields:
    entity_id:
      selector:
        entity:
    device_id:
      selector:
        device:

why:
  fields:
    entity_id:
      required: true
      selector:
        entity:
    at:
      selector:
        datetime:

propose_fixes:
  fields:
    finding_id: &id
      required: true
      selector:
        text:

apply_fix:
  fields:
    finding_id: *id
    fix_id: *id
    stop_running: &off
      default: false
      selector:
        boolean:

undo_fix:
  fields:
    undo_id: *id
    stop_running: *off

check:
  fields:
    automation:
      required: true
      example: &example |
        alias: Hall light at sunset
        triggers:
          - trigger: sun
            event: sunset
        actions:
          - action: light.turn_on
            target:
              entity_id: light.hall
      selector:
        object:
    automation_id:
      example: automation.hall_light_at_sunset
      selector:
        text:
    allow_rendered: *off

create_automation:
  fields:
    automation:
      required: true
      example: *example
      selector:
        object:
    automation_id:
      example: hall_light
      selector:
        text:
    force_new:
      default: true
      selector:
        boolean:
    allow_findings: *off
    stop_running: *off
    allow_rendered: *off
    return_errors: *off

suggest:
  fields:
    request:
      example: When the back door opens, turn on the hall light
      selector:
        text:
    raw_config:
      example: '{"name": "Hall light", "conditions": ["the back door opens"], "actions": ["turn on the hall light"]}'
      selector:
        object:
    ai_task_entity:
      selector:
        entity:
          filter:
            domain: ai_task
    auxiliary_config:
      selector:
        object:
    output_format:
      selector:
        text:
          multiline: true

approve:
  fields:
    suggestion_id:
      required: true
      selector:
        text:
    automation_id:
      example: automation.hall_light
      selector:
        text:
    allow_findings: *off
    stop_running: *off

replace:
  fields:
    old:
      required: true
      example: light.hall
      selector:
        text:
    new:
      required: true
      example: light.entrance
      selector:
        text:
    apply: *off
    stop_running: *off

unused:

rules:

export_inventory:

simulate:
  fields:
    steps:
      required: true
      example: '[{"set": {"binary_sensor.front_door": "on"}}, {"wait": 60}, {"expect": {"light.hall": "on"}}]'
      selector:
        object:
    states:
      example: '{"input_select.house_mode": "Away"}'
      selector:
        object:
    at: &moment
      selector:
        datetime:
    automation:
      selector:
        object:
    automation_id: &replaced
      example: automation.hall_light
      selector:
        text:
    allow_rendered: *off

replay:
  fields:
    automation:
      required: true
      selector:
        object:
    automation_id: *replaced
    start: *moment
    end: *moment
    allow_rendered: *off
