v1: v1.json
v2: v2.json
adapterRules:
  losses:
    - {code: toned-down, doc: A sharp tone became calm.}
  methods:
    - {v1: say, v2: speak}
  renames:
    - {v1: SayNotification.id, v2: SayNotification.sayId}
    - {v1: Part/beep, v2: Part/bell}
  v1:
    - {elements: [SayNotification.old], action: drop}
  v2:
    - {elements: [Tone/sharp], action: become, target: calm, loss: toned-down}
