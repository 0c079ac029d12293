blueprint:
  name: Notify of Automationscheck findings
  description: >-
    Sends the counts when the Findings sensor leaves zero.
    Findings that were already there before a restart are not sent again.
  domain: automation
  homeassistant:
    min_version: 2026.10.0
  input:
    notify_action:
      name: Notify action
      description: Such as `notify.mobile_app_my_phone`. It is given a title and a message.
      default: notify.persistent_notification
      selector:
        text:
    findings_sensor:
      name: Findings sensor
      default: sensor.automationscheck_findings
      selector:
        entity:
          filter:
            integration: automationscheck
            domain: sensor

triggers:
  # After a restart the sensor comes from "unknown", not from zero.
  - trigger: state
    entity_id: !input findings_sensor
    from: "0"
    not_to: [unknown, unavailable]

actions:
  - action: !input notify_action
    data:
      title: Automationscheck
      message: >-
        {% set counts = trigger.to_state.attributes -%}
        Errors: {{ counts.errors }}, warnings: {{ counts.warnings }}, notes: {{ counts.notes }}.
        See Settings > System > Repairs.

mode: queued
