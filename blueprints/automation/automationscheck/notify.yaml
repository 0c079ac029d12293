blueprint:
  name: Notify of Automationscheck findings
  description: >-
    Names each new error or warning, and links to Repairs.
    Those that one check finds come in one message, and none is sent twice.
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
      description: The message ends with its counts.
      default: sensor.automationscheck_findings
      selector:
        entity:
          filter:
            integration: automationscheck
            domain: sensor

variables:
  notify_action: !input notify_action
  findings_sensor: !input findings_sensor

triggers:
  - trigger: event
    event_type: automationscheck_new_finding

actions:
  # The rest of a burst comes meanwhile and is dropped. Its first event names them.
  - delay:
      milliseconds: 500
  - action: !input notify_action
    data:
      title: Automationscheck
      message: >-
        {% set found = trigger.event.data -%}
        {% set markdown = 'persistent_notification' in notify_action -%}
        {% for line in [found.title, found.message.splitlines() | first, found.words.also_new] if line -%}
        {{ line | regex_replace('([][\\\\`*_<>&|~#]|:(?=//))', '\\\\\\1') if markdown else line }}{{ '\n\n' }}
        {%- endfor -%}
        {{ found.words.counts.format(
          errors=state_attr(findings_sensor, 'errors'),
          warnings=state_attr(findings_sensor, 'warnings'),
          notes=state_attr(findings_sensor, 'notes')) }} {{ found.words.see.format(
          link='[%s](/config/repairs).' % found.words.repairs if markdown
          else found.words.repairs ~ ' (/config/repairs): https://my.home-assistant.io/redirect/repairs/') }}

mode: single
max_exceeded: silent
