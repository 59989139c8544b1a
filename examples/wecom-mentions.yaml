# penstock run examples/wecom-mentions.yaml, with WECOM_URL set to a group robot's webhook URL
connections:
  generator: generator://
  robot: { connector: wecom, url: '${WECOM_URL}' }
nodes:
  - id: read
    kind: source
    connection: generator
    tables:
      - name: alarms
        options:
          columns:
            - { name: alarmStatus, type: text }
            - { name: alarmTime, type: text }
            - { name: alarmContent, type: text }
          rows:
            - [firing, '2022-08-03 01:38:49', The disk usage exceeds the threshold]
  - id: send
    kind: sink
    connection: robot
    options:
      mentionedList: [wangqing, '@all']
      mentionedMobileList: ['13800001111', '@all']
settings:
  parallelism: 1
